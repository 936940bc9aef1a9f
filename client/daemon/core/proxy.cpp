#include "daemon/core/proxy.h"

#include "host/process/child_process.h"

namespace divvy {
namespace {

std::string either(const char* name, const char* other_name) {
    const std::string value = environment_value(name);
    return value.empty() ? environment_value(other_name) : value;
}

// These names come with their ports. What is set for the whole system is not meant for loopback.
Proxy proxy_of_environment() {
    return {.http = {true, environment_value("HTTP_PROXY"), 0, environment_value("HTTP_USER_NAME"),
                     environment_value("HTTP_USER_PASSWD")},
            .socks = {true, either("SOCKS5_SERVER", "SOCKS_SERVER"), 0,
                      either("SOCKS5_USER", "SOCKS_USER"), environment_value("SOCKS5_PASSWD")},
            .uses_http_login = true,
            .exceptions = "localhost,127.0.0.1,::1," + either("no_proxy", "NO_PROXY")};
}

}  // namespace

Proxy proxy_in_force(const State& state, const Config& config) {
    if (state.proxy.is_set()) return state.proxy;
    const Proxy& configured = config.options.http.proxy;
    return configured.is_set() ? configured : proxy_of_environment();
}

}  // namespace divvy
