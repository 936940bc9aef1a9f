// Downloading the files that tasks need and uploading those that they made.
#pragma once

#include <compare>
#include <map>
#include <string>

#include "daemon/store.h"
#include "net/http.h"
#include "plan/lifecycle.h"

namespace divvy {

class Transfers {
public:
    Transfers(Context& context, Store& store, Http& http)
        : context_{context}, store_{store}, http_{http} {}

    // Starts the transfers that are due, and says when the next one that waits will be.
    Time start_due();

private:
    struct Key {
        std::string project_url;
        std::string file_name;

        friend auto operator<=>(const Key&, const Key&) = default;
    };
    using Continuation = std::function<void(Project&, File&, const HttpResponse&)>;

    bool has_room(const Project& project, Direction direction) const;
    void request(const Project& project, const File& file, Direction direction, HttpRequest request,
                 Continuation then);
    void download(Project& project, File& file);
    void end_download(Project& project, File& file, const HttpResponse& response, bool was_resumed);
    void upload(Project& project, File& file);
    void send(const Project& project, const File& file, Bytes offset);
    void end_upload(Project& project, File& file, const HttpResponse& response);
    void retry_later(Project& project, File& file, Direction direction, const std::string& cause);
    void give_up(Project& project, File& file, Direction direction, const TaskFailure& failure);

    Context& context_;
    Store& store_;
    Http& http_;
    std::map<Key, Direction> active_;
};

}  // namespace divvy
