// Downloading the files that tasks need and uploading those that they made. What follows from each
// try is in state/file_transitions.h.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "daemon/projects/download_check.h"
#include "net/http.h"
#include "state/file_transitions.h"
#include "wire/gui_rpc/status_rpc.h"

namespace divvy {

class Transfers {
public:
    Transfers(EventLoop& loop, Log& log, Store& store, const Options& options, Http& http)
        : loop_{loop}, log_{log}, store_{store}, options_{options}, http_{http} {}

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
    void abort(const Project& project, const File& file, Direction direction);

private:
    struct Active {
        Direction direction = Direction::download;
        std::optional<Http::Id> request;  // absent while the file is checked
        std::string url;
        Bytes offset;
        Seconds began = steady_clock();
    };
    using Continuation = std::function<void(const Project&, const File&, const HttpResponse&)>;

    void start(const Project& project, const File& file, Direction direction);
    void go_on();
    bool has_room(const Project& project, Direction direction) const;
    void request(const Project& project, const File& file, Direction direction, HttpRequest request,
                 Continuation then);
    void tell(const Project& project, const File& file, const FileEvent& event) {
        store_.send(FileId{project.url, file.name}, event);
    }
    file_event::Interrupted interruption(const std::string& cause, Seconds least_pause = {}) const {
        return {cause, least_pause, options_.retries, chance()};
    }

    void download(const Project& project, const File& file);
    Download download_of(const Project& project, const File& file) const;
    FileEvent failure_of(const Download& download, const HttpResponse& response, bool was_resumed);
    void check(const Project& project, const File& file, bool may_start_over);
    FileEvent outcome_of(const FileId& id, const Download& checked, bool may_start_over,
                         const std::optional<TaskFailure>& defect);

    void upload(const Project& project, const File& file);
    void send(const Project& project, const File& file, Bytes offset);
    FileEvent outcome_of_upload(const HttpResponse& response) const;

    EventLoop& loop_;
    Log& log_;
    Store& store_;
    const Options& options_;
    Http& http_;
    std::map<FileId, Active> active_;
    // By project: files that wait only for room, so that none has to wait for a plan as well.
    std::map<std::pair<std::string, Direction>, std::deque<std::string>> next_up_;
};

}  // namespace divvy
