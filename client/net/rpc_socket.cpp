#include "net/rpc_socket.h"

#include <asio/connect.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read_until.hpp>
#include <asio/write.hpp>

namespace divvy {
namespace {

using asio::ip::tcp;

constexpr char end_mark = '\x03';
constexpr std::size_t longest_request = 100'000;

std::string take_message(std::string& received, std::size_t length_with_mark) {
    std::string message = received.substr(0, length_with_mark - 1);
    received.erase(0, length_with_mark);
    return message;
}

// Lives for as long as a read or a write of its own is under way.
class Session : public std::enable_shared_from_this<Session> {
public:
    Session(tcp::socket socket, RpcConversation conversation)
        : socket_{std::move(socket)}, conversation_{std::move(conversation)} {}

    void read() {
        asio::async_read_until(
            socket_, asio::dynamic_buffer(received_, longest_request), end_mark,
            [self = shared_from_this()](asio::error_code error, std::size_t length) {
                if (!error) self->answer(length);
            });
    }

private:
    void answer(std::size_t length) {
        answer_ = conversation_(take_message(received_, length));
        answer_.text += end_mark;
        asio::async_write(socket_, asio::buffer(answer_.text),
                          [self = shared_from_this()](asio::error_code error, std::size_t) {
                              if (!error && !self->answer_.hang_up) self->read();
                          });
    }

    tcp::socket socket_;
    RpcConversation conversation_;
    std::string received_;
    RpcAnswer answer_;
};

}  // namespace

struct RpcListener::Parts {
    explicit Parts(EventLoop& loop) : acceptor{loop.context()}, pause{loop} {}

    void accept() {
        acceptor.async_accept([this](asio::error_code error, tcp::socket socket) {
            if (error == asio::error::operation_aborted) return;
            // Without a free descriptor, trying again at once would spin.
            if (error) return pause.after(Seconds{0.1}, [this] { accept(); });
            std::make_shared<Session>(std::move(socket), begin_conversation())->read();
            accept();
        });
    }

    tcp::acceptor acceptor;
    Timer pause;
    std::function<RpcConversation()> begin_conversation;
};

Result<RpcListener> RpcListener::open(EventLoop& loop, int port) {
    auto parts = std::make_shared<Parts>(loop);
    const tcp::endpoint address{asio::ip::address_v4::loopback(),
                                static_cast<unsigned short>(port)};
    try {
        parts->acceptor = tcp::acceptor{loop.context(), address};
    } catch (const asio::system_error& error) {
        return failure("cannot listen for GUI RPCs on port {}: {}", port, error.code().message());
    }
    return RpcListener{parts};
}

void RpcListener::serve(std::function<RpcConversation()> begin_conversation) {
    parts_->begin_conversation = std::move(begin_conversation);
    parts_->accept();
}

int RpcListener::port() const {
    return parts_->acceptor.local_endpoint().port();
}

}  // namespace divvy
