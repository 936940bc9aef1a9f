// Downloading the files that tasks need and uploading those that they made.
#pragma once

#include <compare>
#include <deque>
#include <map>
#include <string>

#include "daemon/core/store.h"
#include "daemon/projects/download_check.h"
#include "net/http.h"
#include "state/lifecycle.h"
#include "wire/gui_rpc/transfer_rpc.h"

namespace divvy {

class Transfers {
public:
    Transfers(Context& context, Store& store, Http& http)
        : context_{context}, store_{store}, http_{http} {}

    // Starts the transfers that are due, and says when the next one that waits will be.
    Time start_due();

    // Until `start_due` is called again.
    void start_no_more() { next_up_.clear(); }

    // Breaks off the project's transfers. They go on from where they were, if they are still
    // wanted.
    void cancel(const Project& project);

    TransferProgress progress_of(const Project& project, const File& file,
                                 Direction direction) const;

    // The tasks that need the file fail.
    void abort(Project& project, File& file, Direction direction);

private:
    struct Key {
        std::string project_url;
        std::string file_name;

        friend auto operator<=>(const Key&, const Key&) = default;
    };
    struct Active {
        Direction direction = Direction::download;
        std::optional<Http::Id> request;  // absent while the file is checked
        std::string url;
        Bytes offset;
        Seconds began = steady_clock();
    };
    using Continuation = std::function<void(Project&, File&, const HttpResponse&)>;

    void start(Project& project, File& file, Direction direction);
    void go_on();
    bool has_room(const Project& project, Direction direction) const;
    void request(const Project& project, const File& file, Direction direction, HttpRequest request,
                 Continuation then);
    void download(Project& project, File& file);
    Download download_of(const Project& project, const File& file) const;
    void end_download(Project& project, File& file, const HttpResponse& response, bool was_resumed);
    void check(const Project& project, const File& file, bool may_start_over);
    void end_check(const Key& key, const Download& checked, bool may_start_over,
                   const std::optional<TaskFailure>& defect);
    void reject(Project& project, File& file, const TaskFailure& defect);
    void succeed(Project& project, File& file, Direction direction);
    void upload(Project& project, File& file);
    void send(const Project& project, const File& file, Bytes offset);
    void end_upload(Project& project, File& file, const HttpResponse& response);
    void retry_later(Project& project, File& file, Direction direction, const std::string& cause,
                     Seconds least_pause = {});
    void give_up(Project& project, File& file, Direction direction, const TaskFailure& failure);

    Context& context_;
    Store& store_;
    Http& http_;
    std::map<Key, Active> active_;
    // By project: files that wait only for room, so that none has to wait for a plan as well.
    std::map<std::pair<std::string, Direction>, std::deque<std::string>> next_up_;
};

}  // namespace divvy
