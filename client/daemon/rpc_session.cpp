#include "daemon/rpc_session.h"

#include <algorithm>

#include "daemon/rpc_calls.h"
#include "model/text.h"
#include "wire/crypto.h"
#include "wire/rpc.h"

namespace divvy {
namespace {

RpcAnswer error_answer(std::string_view text, bool hang_up = false) {
    XmlWriter reply{rpc_reply_root};
    reply.field("error", text);
    return {reply.finish(), hang_up};
}

RpcAnswer flag_answer(std::string_view name, bool hang_up = false) {
    XmlWriter reply{rpc_reply_root};
    reply.flag(name, true);
    return {reply.finish(), hang_up};
}

const RpcCall* find_call(std::string_view name) {
    for (const std::span<const RpcCall> calls : {query_calls(), command_calls(), project_calls()}) {
        const auto found = std::ranges::find(calls, name, &RpcCall::name);
        if (found != calls.end()) return &*found;
    }
    return nullptr;
}

}  // namespace

Result<std::string> load_rpc_password(const DataDir& dir, Log& log) {
    const Path path = dir / rpc_password_file;
    if (!path_exists(path)) {
        const Result<> made = replace_file(path, random_token(), Access::owner_only);
        if (!made) return error_of(made);
    }
    return read_file(path).map([&](const std::string& text) {
        std::string password = rpc_password_in(text);
        if (password.empty())
            log.alert("gui_rpc_auth.cfg is empty, so any local program can control the client");
        return password;
    });
}

RpcAnswer RpcSession::operator()(std::string request) {
    // A web page can make a browser send any body to this port, but only after HTTP headers.
    if (!trim(request).starts_with('<')) return error_answer("not a GUI RPC request", true);
    const auto document = XmlDocument::from_boinc(std::move(request), rpc_request_root, "request");
    if (!document) return error_answer(document.error().cause);
    const std::vector<XmlElement> calls = document->root().children();
    return calls.empty() ? error_answer("empty request") : answer(calls.front());
}

RpcAnswer RpcSession::answer(const XmlElement& call) {
    XmlWriter reply{rpc_reply_root};
    if (call.is("auth1")) {
        nonce_ = random_token();
        reply.field("nonce", nonce_);
        return {reply.finish()};
    }
    if (call.is("auth2")) {
        const std::string nonce = std::exchange(nonce_, "");
        is_authorized_ =
            password_.empty() || (!nonce.empty() && secrets_match(call.child("nonce_hash").text(),
                                                                  md5_hex(nonce + password_)));
        return is_authorized_ ? flag_answer("authorized") : flag_answer("unauthorized", true);
    }
    const RpcCall* const known = find_call(call.name());
    if (known == nullptr && !WebCalls::knows(call.name())) {
        return error_answer(fmt::format("unrecognized op: {}", call.name()));
    }
    if (!is_authorized_ && (known == nullptr || known->access == RpcCall::Access::password)) {
        return flag_answer("unauthorized", std::exchange(was_refused_, true));
    }
    const Result<> done =
        known == nullptr ? web_calls_.answer(call, reply) : known->answer(daemon_, call, reply);
    return done ? RpcAnswer{reply.finish()} : error_answer(done.error());
}

}  // namespace divvy
