// The transport of GUI RPC: messages over TCP, each ended by the byte 0x03.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "model/result.h"
#include "net/event_loop.h"

namespace divvy {

struct RpcAnswer {
    std::string text;
    bool hang_up = false;
};

// Answers the messages of one connection, in order.
using RpcConversation = std::function<RpcAnswer(std::string request)>;

// Listens on 127.0.0.1. A slow, silent or oversized caller holds up nobody else.
class RpcListener {
public:
    // Port 0 takes any free one. Callers queue up until `serve` is called.
    static Result<RpcListener> open(EventLoop& loop, int port);

    void serve(std::function<RpcConversation()> begin_conversation);
    int port() const;

private:
    struct Parts;
    explicit RpcListener(std::shared_ptr<Parts> parts) : parts_{std::move(parts)} {}

    std::shared_ptr<Parts> parts_;
};

}  // namespace divvy
