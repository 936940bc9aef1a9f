// Downloading the files that tasks need and uploading those that they made. What follows from each
// try is in state/file_transitions.h.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include <tuple>
#include "daemon/core/inputs.h"
#include "daemon/core/store.h"
#include "daemon/projects/download_check.h"
#include "net/http.h"
#include "state/file_transitions.h"
#include "wire/gui_rpc/status_rpc.h"

namespace divvy {

class Transfers {
public:
    Transfers(EventLoop& loop, Log& log, Store& store, const Inputs& inputs, Http& http)
        : loop_{loop}, log_{log}, store_{store}, inputs_{inputs}, http_{http} {}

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
        bool is_retry = false;
        Bytes size;  // on the disk, once a download is done
    };
    using Continuation = std::function<void(const Project&, const File&, const HttpResponse&)>;

    void start(const Project& project, const File& file, Direction direction);
    void go_on();
    bool has_turn(const Project& project, const File& file, Direction direction) const;
    void request(const Project& project, const File& file, Direction direction, HttpRequest request,
                 Continuation then);
    void tell(const Project& project, const File& file, const FileEvent& event) {
        store_.send(FileId{project.url, file.name}, event);
    }
    file_event::TryFailed failed_try(const std::string& cause, FailedTransfer facts, int code,
                                     Seconds least_pause = {}) const {
        return {cause, facts, code, least_pause, options().retries, chance()};
    }
    const Options& options() const { return inputs_.config.options; }

    // These are in transfers_down.cpp.
    void download(const Project& project, const File& file);
    Download download_of(const Project& project, const File& file) const;
    bool has_disk_room(const Project& project, const Download& download);
    FileEvent failure_of(const Download& download, const HttpResponse& response, bool was_resumed);
    void check(const Project& project, const File& file, bool may_start_over,
               bool may_be_other_page);
    FileEvent outcome_of(const FileId& id, const Download& checked, bool may_start_over,
                         bool may_be_other_page, const std::optional<TaskFailure>& defect);

    void upload(const Project& project, const File& file);
    void send(const Project& project, const File& file, Bytes offset);
    FileEvent outcome_of_upload(const HttpResponse& response) const;

    EventLoop& loop_;
    Log& log_;
    Store& store_;
    const Inputs& inputs_;
    Http& http_;
    std::map<FileId, Active> active_;
    // By project and server: files that wait only for a turn, so that none waits for a plan as
    // well.
    std::map<std::tuple<std::string, Direction, std::string>, std::deque<std::string>> next_up_;
    Bytes disk_free_;  // when transfers were last started
};

}  // namespace divvy
