// Where a GUI RPC request ends: at the byte 0x03, or where its HTTP header says.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace divvy {

inline constexpr char rpc_end_mark = '\x03';

struct RpcRequest {
    std::string body;
    std::string http_line;                       // as in "POST / HTTP/1.1"; empty without HTTP
    std::map<std::string, std::string> headers;  // by their names in lower case

    bool is_http() const { return !http_line.empty(); }
    std::string header(const std::string& name) const;
};

// Takes the first request out of `received`, once it is whole.
std::optional<RpcRequest> take_request(std::string& received);

// Why it is not to be answered, or empty.
std::string objection_to(const RpcRequest& request);

bool wants_to_hang_up(const RpcRequest& request);

std::string http_head(bool is_refused, std::size_t length, bool hangs_up);

}  // namespace divvy
