#include "net/rpc_link.h"

#include <asio/write.hpp>

namespace divvy {
namespace {

constexpr std::size_t longest_request = 100'000;
// A text that is shorter goes out in one piece with its frame, as some callers read only once.
constexpr std::size_t longest_copy = 60'000;
// Longer replies are written in pieces, so that other callers are served in between.
constexpr std::size_t longest_write = 256 << 10;

SharedText shared(std::string text) {
    return std::make_shared<const std::string>(std::move(text));
}

}  // namespace

void RpcLink::begin(RpcConversation conversation) {
    conversation_ = std::move(conversation);
    read();
}

void RpcLink::close() {
    asio::error_code ignored;
    socket_.close(ignored);
}

void RpcLink::push(SharedText text) {
    send(shared(*text + rpc_end_mark));
}

void RpcLink::read() {
    if (const std::optional<RpcRequest> request = take_request(received_)) return answer(*request);
    if (received_.size() >= longest_request) return close();
    socket_.async_read_some(asio::buffer(block_),
                            [self = shared_from_this()](asio::error_code error, std::size_t count) {
                                if (error) return;
                                self->received_.append(self->block_.data(), count);
                                self->read();
                            });
}

// The next request is read only once this answer has been taken.
void RpcLink::answer(const RpcRequest& request) {
    heard_at_ = std::chrono::steady_clock::now();
    const RpcAnswer reply = conversation_(request);
    is_trusted_ = reply.is_trusted;
    hangs_up_ = reply.hang_up || wants_to_hang_up(request);
    if (!reply.later) return send_answer(request, reply.text);
    reply.later([self = shared_from_this(), request](const SharedText& text) {
        self->send_answer(request, text);
    });
}

void RpcLink::send_answer(const RpcRequest& request, const SharedText& text) {
    owes_answer_ = true;
    const bool is_refused = !objection_to(request).empty();
    const std::string head =
        request.is_http() ? http_head(is_refused, text->size(), hangs_up_) : "";
    const std::string tail(request.is_http() ? 0 : 1, rpc_end_mark);
    if (text->size() <= longest_copy) return send(shared(head + *text + tail));
    for (const SharedText& part : {shared(head), text, shared(tail)}) send(part);
}

void RpcLink::send(SharedText text) {
    outbox_.push_back(std::move(text));
    if (outbox_.size() == 1) write();
}

void RpcLink::write() {
    asio::async_write(
        socket_, asio::buffer(*outbox_.front()),
        [](asio::error_code error, std::size_t) { return error ? 0 : longest_write; },
        [self = shared_from_this()](asio::error_code error, std::size_t) {
            if (error) return self->close();
            self->outbox_.pop_front();
            if (!self->outbox_.empty()) return self->write();
            if (self->hangs_up_) return self->close();
            if (std::exchange(self->owes_answer_, false)) self->read();
        });
}

}  // namespace divvy
