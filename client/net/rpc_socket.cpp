#include "net/rpc_socket.h"

#include <algorithm>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <filesystem>
#include <list>

#include "net/rpc_link.h"
#include "net/system.h"

namespace divvy {
namespace {

using asio::ip::tcp;

// Well below the usual limit of 1,024 open files, which tasks and transfers need too.
constexpr std::size_t most_callers = 256;

RpcCaller caller_at(tcp::socket& socket) {
    asio::error_code error;
    socket.set_option(tcp::no_delay{true}, error);
    const asio::ip::address address = socket.remote_endpoint(error).address();
    const std::string text = address.to_string();
    return {text.substr(0, text.find('%')), address.is_loopback()};
}

RpcCaller caller_at(asio::local::stream_protocol::socket& /*socket*/) {
    return {.is_local = true};
}

}  // namespace

struct RpcListener::Parts {
    explicit Parts(EventLoop& events) : loop{events}, pause{events} {}

    // A computer may have no IPv6.
    Result<> bind(bool is_everywhere) {
        using namespace asio::ip;
        acceptors.clear();
        try {
            const address v4 = is_everywhere ? address_v4::any() : address_v4::loopback();
            port =
                acceptors
                    .emplace_back(loop.context(), tcp::endpoint{v4, port}, port_needs_reuse_option)
                    .local_endpoint()
                    .port();
        } catch (const asio::system_error& error) {
            return failure("cannot listen for GUI RPCs on port {}: {}", port,
                           error.code() == asio::error::address_in_use
                               ? "another program has it, perhaps BOINC"
                               : error.code().message());
        }
        tcp::acceptor v6{loop.context()};
        asio::error_code error;
        v6.open(tcp::v6(), error);
        if (!error) v6.set_option(v6_only{true}, error);
        if (!error) v6.set_option(tcp::acceptor::reuse_address{port_needs_reuse_option}, error);
        if (!error)
            v6.bind({is_everywhere ? address_v6::any() : address_v6::loopback(), port}, error);
        if (!error) v6.listen(tcp::acceptor::max_listen_connections, error);
        if (!error) acceptors.push_back(std::move(v6));
        listens_everywhere = is_everywhere;
        return {};
    }

    void accept_all() {
        for (tcp::acceptor& acceptor : acceptors) accept(acceptor);
        if (local) accept(*local);
    }

    template <class Acceptor>
    void accept(Acceptor& acceptor) {
        acceptor.async_accept(
            [this, &acceptor, round = rounds](asio::error_code error, auto socket) {
                if (error == asio::error::operation_aborted) return;
                if (!error) {
                    RpcCaller caller = caller_at(socket);
                    welcome(std::make_shared<RpcLink>(std::move(socket)), std::move(caller));
                }
                if (round != rounds) return;
                if (!error) return accept(acceptor);
                // Without a free descriptor, trying again at once would spin.
                end_round();
                pause.after(Seconds{0.1}, [this] { accept_all(); });
            });
    }

    void end_round() {
        ++rounds;
        pause.cancel();
        for (tcp::acceptor& acceptor : acceptors) acceptor.cancel();
        if (local) local->cancel();
    }

    void welcome(const std::shared_ptr<RpcLink>& link, RpcCaller caller) {
        caller.peer = link;
        RpcConversation conversation = begin_conversation(caller);
        if (!conversation) return;
        std::erase_if(links, [](const auto& each) { return each.expired(); });
        if (links.size() >= most_callers) {
            const auto weakest = std::ranges::min_element(
                links, {}, [](const auto& each) { return each.lock()->claim_to_stay(); });
            if (weakest->lock()->claim_to_stay().first) return;
            weakest->lock()->close();
            links.erase(weakest);
        }
        links.push_back(link);
        link->begin(std::move(conversation));
    }

    EventLoop& loop;
    Timer pause;
    unsigned short port = 0;
    bool listens_everywhere = false;
    int rounds = 0;  // counts restarts of accepting, after which old acceptors may be gone
    std::list<tcp::acceptor> acceptors;
    std::optional<asio::local::stream_protocol::acceptor> local;
    std::vector<std::weak_ptr<RpcLink>> links;
    std::function<RpcConversation(const RpcCaller&)> begin_conversation;
};

Result<RpcListener> RpcListener::open(EventLoop& loop, int port) {
    auto parts = std::make_shared<Parts>(loop);
    parts->port = static_cast<unsigned short>(port);
    return parts->bind(false).map([&] { return RpcListener{parts}; });
}

Result<RpcListener> RpcListener::open(EventLoop& loop, const std::string& socket_file) {
    auto parts = std::make_shared<Parts>(loop);
    try {
        std::filesystem::remove(socket_file);
        parts->local.emplace(loop.context(), asio::local::stream_protocol::endpoint{socket_file});
    } catch (const std::system_error& error) {
        return failure("cannot listen for GUI RPCs on {}: {}", socket_file, error.code().message());
    }
    return RpcListener{parts};
}

void RpcListener::serve(std::function<RpcConversation(const RpcCaller&)> begin_conversation) {
    parts_->begin_conversation = std::move(begin_conversation);
    parts_->accept_all();
}

Result<> RpcListener::listen_everywhere(bool is_wanted) {
    if (parts_->local || is_wanted == parts_->listens_everywhere) return {};
    parts_->end_round();
    Result<> bound = parts_->bind(is_wanted);
    if (!bound && is_wanted) parts_->bind(false);
    parts_->accept_all();
    return bound;
}

int RpcListener::port() const {
    return parts_->port;
}

std::vector<std::string> addresses_of(const std::string& host, bool may_ask) {
    asio::io_context context;
    asio::error_code error;
    const auto flags = may_ask ? tcp::resolver::flags{} : tcp::resolver::numeric_host;
    std::vector<std::string> addresses;
    for (const auto& entry : tcp::resolver{context}.resolve(host, "", flags, error)) {
        addresses.push_back(entry.endpoint().address().to_string());
    }
    return addresses;
}

}  // namespace divvy
