// How the network is reached, and how much it has been used.
#pragma once

#include <map>
#include <string>

#include "model/base/units.h"

namespace divvy {

struct ProxyServer {
    bool is_used = false;
    std::string name;
    int port = 80;
    std::string user;
    std::string password;

    bool applies() const { return is_used && !name.empty(); }
};

struct Proxy {
    ProxyServer http;
    ProxyServer socks;
    bool uses_http_login = false;
    bool resolves_remotely = false;
    std::string exceptions;  // host names, with commas
    std::string unknown;

    bool is_set() const { return !http.name.empty() || !socks.name.empty(); }
};

struct HttpOptions {
    Proxy proxy;
    std::string proxy_auth;  // a scheme's name, or empty for any
    bool is_http_1_0 = false;
    // A request that stays below this many bytes a second for this long has failed.
    int stall_rate = 10;
    Seconds stall_time{300};
};

struct Traffic {
    Bytes up;
    Bytes down;
};

// By the number of the local day since 1970.
using TrafficHistory = std::map<int, Traffic>;

// In bytes a second, or 0 if not known. Servers judge by these how long files will take.
struct Bandwidth {
    double up = 0;
    double down = 0;
    std::string unknown;
};

}  // namespace divvy
