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
constexpr std::chrono::seconds call_patience{60};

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

struct RpcConnection::Parts {
    // Runs the operation that was just begun.
    asio::error_code complete() {
        outcome = asio::error::timed_out;
        context.restart();
        context.run_for(call_patience);
        return outcome;
    }

    asio::io_context context;
    tcp::socket socket{context};
    std::string received;
    asio::error_code outcome;
    std::size_t length = 0;
};

Result<RpcConnection> RpcConnection::open(const std::string& host, int port) {
    auto parts = std::make_shared<Parts>();
    asio::error_code error;
    const auto addresses = tcp::resolver{parts->context}.resolve(
        host, std::to_string(port), tcp::resolver::numeric_service, error);
    if (!error) {
        asio::async_connect(parts->socket, addresses,
                            [self = parts.get()](asio::error_code result, const tcp::endpoint&) {
                                self->outcome = result;
                            });
        error = parts->complete();
    }
    if (error) return failure("cannot connect to {} on port {}: {}", host, port, error.message());
    return RpcConnection{parts};
}

Result<std::string> RpcConnection::exchange(std::string_view request) {
    asio::error_code error;
    asio::write(parts_->socket, asio::buffer(std::string{request} + end_mark), error);
    if (!error) {
        asio::async_read_until(parts_->socket, asio::dynamic_buffer(parts_->received), end_mark,
                               [self = parts_.get()](asio::error_code result, std::size_t length) {
                                   self->outcome = result;
                                   self->length = length;
                               });
        error = parts_->complete();
    }
    if (error) return failure("the client did not answer: {}", error.message());
    return take_message(parts_->received, parts_->length);
}

}  // namespace divvy
