// Reading one connection's requests and writing its answers. Only the listener includes this.
#pragma once

#include <array>
#include <asio/generic/stream_protocol.hpp>
#include <chrono>
#include <deque>

#include "net/rpc_socket.h"

namespace divvy {

// Lives for as long as a read or a write of its own is under way.
class RpcLink : public RpcPeer, public std::enable_shared_from_this<RpcLink> {
public:
    using Socket = asio::generic::stream_protocol::socket;

    explicit RpcLink(Socket socket) : socket_{std::move(socket)} {}

    void begin(RpcConversation conversation);
    void close();

    bool is_ready() const override { return outbox_.empty(); }
    void push(SharedText text) override;

    // When there are too many connections, the one with the smallest key is closed.
    auto claim_to_stay() const { return std::pair{is_trusted_, heard_at_}; }

private:
    void read();
    void answer(const RpcRequest& request);
    void send_answer(const RpcRequest& request, const SharedText& text);
    void send(SharedText text);
    void write();

    Socket socket_;
    RpcConversation conversation_;
    std::array<char, 4096> block_{};
    std::string received_;
    std::deque<SharedText> outbox_;
    std::chrono::steady_clock::time_point heard_at_ = std::chrono::steady_clock::now();
    bool is_trusted_ = false;
    bool owes_answer_ = false;
    bool hangs_up_ = false;
};

}  // namespace divvy
