#include "net/rpc_framing.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/base/text.h"

namespace divvy {

std::string RpcRequest::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

std::optional<RpcRequest> take_request(std::string& received) {
    constexpr std::string_view end_of_head = "\r\n\r\n";
    RpcRequest request;
    if (received.empty() || received.front() < 'A' || received.front() > 'Z') {
        const std::size_t mark = received.find(rpc_end_mark);
        if (mark == std::string::npos) return std::nullopt;
        request.body = received.substr(0, mark);
        received.erase(0, mark + 1);
        return request;
    }
    const std::size_t head = received.find(end_of_head);
    if (head == std::string::npos) return std::nullopt;
    for (const std::string& line : split_lines(received.substr(0, head))) {
        const std::size_t colon = line.find(':');
        if (!request.is_http()) {
            request.http_line = trim(line);
        } else if (colon != std::string::npos) {
            request.headers[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
        }
    }
    const std::size_t length =
        std::max(0, parse_integer(request.header("content-length")).value_or(0));
    const std::size_t start = head + end_of_head.size();
    if (received.size() < start + length) return std::nullopt;
    request.body = received.substr(start, length);
    received.erase(0, start + length);
    return request;
}

// A browser sends an Origin header with each POST, and no page can prevent that.
std::string objection_to(const RpcRequest& request) {
    if (!request.is_http())
        return trim(request.body).starts_with('<') ? "" : "not a GUI RPC request";
    if (request.headers.contains("origin") || request.headers.contains("sec-fetch-site")) {
        return "web pages may not call this client";
    }
    const bool is_post = request.http_line.starts_with("POST ") && !request.body.empty();
    return is_post ? "" : "a GUI RPC over HTTP is a POST with a Content-Length";
}

bool wants_to_hang_up(const RpcRequest& request) {
    return request.http_line.ends_with("/1.0") ||
           equal_ignoring_case(request.header("connection"), "close");
}

std::string http_head(bool is_refused, std::size_t length, bool hangs_up) {
    return fmt::format(
        "HTTP/1.1 {}\r\nContent-Type: text/xml; charset=utf-8\r\nContent-Length: {}\r\n{}\r\n",
        is_refused ? "403 Forbidden" : "200 OK", length, hangs_up ? "Connection: close\r\n" : "");
}

}  // namespace divvy
