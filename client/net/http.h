// HTTP and HTTPS requests, many at once, on the event loop.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/config/network.h"
#include "model/state/file.h"
#include "net/event_loop.h"

namespace divvy {

struct HttpRequest {
    std::string url;
    std::vector<std::pair<std::string, std::string>> query;  // not yet encoded

    // With a body the request is a POST. The bytes of `body_file` from `body_file_offset` follow
    // it.
    std::optional<std::string> body;
    std::filesystem::path body_file;
    Bytes body_file_offset;

    // With a target the reply is added to that file, and only what the file lacks is asked for.
    std::filesystem::path target;
    Bytes disk_reserve;           // that writing to it must leave free
    bool keeps_encoding = false;  // a Content-Encoding describes the file, and is not undone

    // A longer reply is an error.
    Bytes most_bytes{4 << 20};
};

struct HttpResponse {
    std::string error;  // empty on success
    long status = 0;
    bool cannot_resume = false;
    bool is_too_long = false;
    bool has_reached_reserve = false;
    bool is_bad_url = false;     // no try with it can succeed
    bool is_web_page = false;    // by its type or its first bytes
    bool is_other_file = false;  // a redirect led to a URL that ends in another name
    std::string body;
    Seconds retry_after{};  // as the server asks
    Traffic traffic;
    Seconds duration{};
};

// BOINC's number for why a request failed.
int code_of(const HttpResponse& failed);

class HttpExchange;

// Joins libcurl's multi interface to the loop: curl says which sockets and which delay to wait for.
class Http {
public:
    using Id = std::uint64_t;

    // `on_traffic` is told of bytes as they move.
    Http(EventLoop& loop, std::string user_agent, std::function<void(const Traffic&)> on_traffic);
    ~Http();
    Http(const Http&) = delete;
    Http& operator=(const Http&) = delete;

    // For the requests that start from now on.
    void set_options(const HttpOptions& options) { options_ = options; }

    // Bytes a second for all files together, at once. 0 is no limit.
    void limit_rates(const Traffic& rates);

    // `done` is called later, from the loop, unless the request is cancelled or this object is
    // destroyed first.
    Id start(HttpRequest request, std::function<void(HttpResponse)> done);

    // What it has moved so far.
    Traffic traffic_of(Id id) const;

    // Does nothing if the request is over.
    void cancel(Id id);

private:
    struct Call {
        std::unique_ptr<HttpExchange> exchange;
        std::function<void(HttpResponse)> done;
        Id id = 0;
    };

    void share_rates();
    void watch(int socket, int wish);
    void set_timer(long milliseconds);
    void act(int socket, int event);

    EventLoop& loop_;
    std::string user_agent_;
    std::function<void(const Traffic&)> on_traffic_;
    HttpOptions options_;
    Traffic rates_;
    Id last_id_ = 0;
    Timer timer_;
    std::multimap<int, Watch> watches_;
    std::map<void*, Call> calls_;  // by libcurl's easy handle
    void* multi_ = nullptr;
};

}  // namespace divvy
