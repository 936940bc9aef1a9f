// The listening end of GUI RPC, on TCP or a Unix socket. A slow, silent or oversized caller holds
// up nobody else.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/base/result.h"
#include "net/event_loop.h"
#include "net/rpc_framing.h"

namespace divvy {

// Many callers may be sent the same long text.
using SharedText = std::shared_ptr<const std::string>;

struct RpcAnswer {
    SharedText text;
    bool hang_up = false;
    bool is_trusted = false;  // the caller has shown the password, so it is never evicted
    // For a text that is not yet there. It is called at once, with what is to be given that text.
    std::function<void(std::function<void(SharedText)>)> later;
};

// One connection.
class RpcPeer {
public:
    virtual ~RpcPeer() = default;

    // Whether it has taken all that was sent to it.
    virtual bool is_ready() const = 0;
    virtual void push(SharedText text) = 0;
};

struct RpcCaller {
    std::string address;
    bool is_local = false;
    std::weak_ptr<RpcPeer> peer;
};

// Answers the requests of one connection, in order.
using RpcConversation = std::function<RpcAnswer(const RpcRequest& request)>;

class RpcListener {
public:
    // On loopback. Port 0 takes any free one. Callers queue up until `serve` is called.
    static Result<RpcListener> open(EventLoop& loop, int port);
    static Result<RpcListener> open(EventLoop& loop, const std::string& socket_file);

    // A caller who is given no conversation is hung up on.
    void serve(std::function<RpcConversation(const RpcCaller&)> begin_conversation);

    // On every address of the computer, or on loopback again.
    Result<> listen_everywhere(bool is_wanted);

    // 0 on a Unix socket.
    int port() const;

private:
    struct Parts;
    explicit RpcListener(std::shared_ptr<Parts> parts) : parts_{std::move(parts)} {}

    std::shared_ptr<Parts> parts_;
};

// Returns addresses spelled as in RpcCaller. With `may_ask` it resolves names, which can be slow.
std::vector<std::string> addresses_of(const std::string& host, bool may_ask);

}  // namespace divvy
