// HTTP and HTTPS requests, many at once, on the event loop.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "model/units.h"
#include "net/event_loop.h"

namespace divvy {

struct HttpRequest {
    std::string url;

    // With a body the request is a POST. The bytes of `body_file` from `body_file_offset` follow
    // it.
    std::optional<std::string> body;
    std::filesystem::path body_file;
    Bytes body_file_offset;

    // With a target the reply is added to that file, and only what the file lacks is asked for.
    std::filesystem::path target;

    // A longer reply is an error.
    Bytes most_bytes{64 << 20};
};

struct HttpResponse {
    std::string error;  // empty on success
    long status = 0;
    bool cannot_resume = false;
    bool is_too_long = false;
    std::string body;
};

class Http {
public:
    Http(EventLoop& loop, std::string user_agent);
    ~Http();
    Http(const Http&) = delete;
    Http& operator=(const Http&) = delete;

    // `done` is called later, from the loop, unless this object is destroyed first.
    void start(HttpRequest request, std::function<void(HttpResponse)> done);

private:
    class Multi;
    std::unique_ptr<Multi> multi_;
};

}  // namespace divvy
