#include "daemon/projects/transfers.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "host/system/files.h"
#include "model/base/boinc_codes.h"
#include "state/lifecycle.h"
#include "state/rules/traffic.h"
#include "wire/server/upload.h"

namespace divvy {

Time Transfers::start_due() {
    const Time now = wall_clock();
    Time next = never;
    next_up_.clear();
    for (const Project& project : store_.state().projects) {
        for (auto& [name, direction] : wanted_transfers(project)) {
            const File& file = *project.file(name);
            if (const Time due = transfer_due(project, file, direction); now < due) {
                next = std::min(next, due);
            } else if (has_room(project, direction)) {
                start(project, file, direction);
            } else {
                next_up_[{project.url, direction}].push_back(std::move(name));
            }
        }
    }
    return next;
}

void Transfers::start(const Project& project, const File& file, Direction direction) {
    if (active_.contains({project.url, file.name})) return;
    direction == Direction::upload ? upload(project, file) : download(project, file);
}

void Transfers::go_on() {
    if (!store_.state().disk_fault.empty()) return;
    for (auto& [way, names] : next_up_) {
        const auto& [url, direction] = way;
        const Project* const project = store_.state().project(url);
        for (; project != nullptr && !names.empty() && has_room(*project, direction);
             names.pop_front()) {
            const File* const file = project->file(names.front());
            if (file == nullptr || wall_clock() < transfer_due(*project, *file, direction))
                continue;
            if (direction == Direction::upload ? file->awaits_upload()
                                               : file->is<file_state::Absent>())
                start(*project, *file, direction);
        }
    }
}

// A check cannot be broken off, and keeps its file to itself until it ends.
void Transfers::cancel(const Project& project) {
    std::erase_if(active_, [&](const auto& entry) {
        const std::optional<Http::Id> request = entry.second.request;
        if (entry.first.project_url != project.url || !request) return false;
        http_.cancel(*request);
        return true;
    });
}

TransferProgress Transfers::progress_of(const Project& project, const File& file,
                                        Direction direction) const {
    TransferProgress progress{direction};
    const auto found = active_.find({project.url, file.name});
    if (found == active_.end()) {
        if (direction == Direction::download && file.backoff().failures > 0) {
            progress.done = size_of_file(download_of(project, file).target()).value_or(Bytes{});
        }
        return progress;
    }
    const Active& active = found->second;
    const Traffic moved =
        active.request ? http_.traffic_of(*active.request) : Traffic{.down = file.size};
    const Bytes done = active.offset + (direction == Direction::upload ? moved.up : moved.down);
    return {direction, file.size > Bytes{} ? std::min(done, file.size) : done, active.url,
            active.offset, steady_clock() - active.began};
}

void Transfers::abort(const Project& project, const File& file, Direction direction) {
    const auto found = active_.find({project.url, file.name});
    if (found != active_.end() && found->second.request) {
        http_.cancel(*found->second.request);
        active_.erase(found);
    }
    if (direction == Direction::download) remove_path(download_of(project, file).target());
    tell(project, file, file_event::Refused{{code::aborted_via_gui, "aborted by the user"}});
}

bool Transfers::has_room(const Project& project, Direction direction) const {
    int in_all = 0;
    int for_project = 0;
    for (const auto& [key, active] : active_) {
        if (active.direction != direction) continue;
        ++in_all;
        if (key.project_url == project.url) ++for_project;
    }
    return in_all < options_.max_file_xfers && for_project < options_.max_file_xfers_per_project;
}

void Transfers::request(const Project& project, const File& file, Direction direction,
                        HttpRequest request, Continuation then) {
    const FileId key{project.url, file.name};
    const Path target = request.target;
    const auto done = [this, key, direction, target,
                       then = std::move(then)](const HttpResponse& response) {
        active_.erase(key);
        const Traffic& traffic = response.traffic;
        record_bandwidth(store_.edit(Change::measurement).bandwidth, direction,
                         direction == Direction::upload ? traffic.up : traffic.down,
                         response.duration);
        const Project& owner = *store_.state().project(key.project_url);
        // Its task may have been aborted and reported in the meantime.
        if (const File* const wanted = owner.file(key.name)) {
            then(owner, *wanted, response);
        } else if (!target.empty()) {
            remove_path(target);
        }
        go_on();
    };
    const Bytes offset =
        target.empty() ? request.body_file_offset : size_of_file(target).value_or(Bytes{});
    Active active{.direction = direction, .url = request.url, .offset = offset};
    active.request = http_.start(std::move(request), done);
    active_[key] = active;
}

Download Transfers::download_of(const Project& project, const File& file) const {
    const bool has_known_size = file.size.count > 0 && !options_.dont_check_file_sizes;
    return {file, store_.dir().project(project.url) / file.name, project.code_sign_key,
            has_known_size, has_known_size ? file.size : store_.state().host.disk_free};
}

void Transfers::download(const Project& project, const File& file) {
    const Download wanted = download_of(project, file);
    if (const Bytes have = size_of_file(wanted.path).value_or(Bytes{});
        have.count > 0 && have >= file.size) {
        // A client that died may have fetched it already.
        if (file.signature_required || !file.md5.empty()) return check(project, file, true);
        remove_path(wanted.path);
    }
    make_folder(wanted.path.parent_path());
    log_.info(project, "Started download of " + file.name);
    // Packing makes some files a little longer.
    const Bytes most = file.is_served_gzipped ? wanted.most.times(1.01) + Bytes{4096} : wanted.most;
    request(project, file, Direction::download,
            {.url = current_url(file, Direction::download),
             .target = wanted.target(),
             .most_bytes = most},
            [this, was_resumed = size_of_file(wanted.target()) > Bytes{}](
                const Project& owner, const File& fetched, const HttpResponse& response) {
                if (response.error.empty() && !(was_resumed && response.cannot_resume))
                    return check(owner, fetched, was_resumed);
                tell(owner, fetched,
                     failure_of(download_of(owner, fetched), response, was_resumed));
            });
}

FileEvent Transfers::failure_of(const Download& download, const HttpResponse& response,
                                bool was_resumed) {
    if (!store_.disk().is_sound()) return file_event::Abandoned{};
    const bool is_gone = response.status == 404 || response.status == 410;
    if (!(was_resumed && response.cannot_resume) && !response.is_too_long && !is_gone)
        return interruption(response.error, response.retry_after);
    // A fault may lie in the part that was there before, so that gets one more try from the start.
    if (remove_path(download.target()) && was_resumed) return file_event::Abandoned{};
    return file_event::Rejected{response.is_too_long ? code::wrong_size : code::http_permanent,
                                interruption(response.error)};
}

void Transfers::check(const Project& project, const File& file, bool may_start_over) {
    const FileId key{project.url, file.name};
    const Download checked = download_of(project, file);
    active_[key] = {Direction::download};
    loop_.in_background(
        [checked] { return check_download(checked); },
        [this, key, checked, may_start_over](const std::optional<TaskFailure>& defect) {
            active_.erase(key);
            store_.send(key, outcome_of(key, checked, may_start_over, defect));
            go_on();
        });
}

FileEvent Transfers::outcome_of(const FileId& id, const Download& checked, bool may_start_over,
                                const std::optional<TaskFailure>& defect) {
    const Project* const owner = store_.state().project(id.project_url);
    const File* const wanted = owner == nullptr ? nullptr : owner->file(id.name);
    // A reply may have made a program of it in the meantime.
    if (wanted == nullptr || wanted->signature_required != checked.file.signature_required)
        return file_event::Abandoned{};
    if (!defect && path_exists(checked.path)) return file_event::Downloaded{};
    if (!defect || !store_.disk().is_sound() || (may_start_over && !path_exists(checked.path)))
        return file_event::Abandoned{};
    return file_event::Rejected{defect->exit_status, interruption(defect->message)};
}

void Transfers::upload(const Project& project, const File& file) {
    if (size_of_file(store_.dir().project(project.url) / file.name) != file.size) {
        return tell(project, file,
                    file_event::Refused{{code::not_found, "it has gone or changed"}});
    }
    log_.info(project, "Started upload of " + file.name);
    if (file.size < upload_resume_threshold) return send(project, file, {});
    request(project, file, Direction::upload,
            {.url = current_url(file, Direction::upload), .body = upload_size_query(file)},
            [this](const Project& owner, const File& output, const HttpResponse& response) {
                const UploadReply reply = read_upload_reply(response.body);
                if (!response.error.empty() || reply.status != UploadStatus::done)
                    return tell(owner, output, outcome_of_upload(response));
                send(owner, output,
                     reply.size_on_server <= output.size ? reply.size_on_server : Bytes{});
            });
}

void Transfers::send(const Project& project, const File& file, Bytes offset) {
    request(project, file, Direction::upload,
            {.url = current_url(file, Direction::upload),
             .body = upload_header(file, offset),
             .body_file = store_.dir().project(project.url) / file.name,
             .body_file_offset = offset},
            [this](const Project& owner, const File& output, const HttpResponse& response) {
                tell(owner, output, outcome_of_upload(response));
            });
}

FileEvent Transfers::outcome_of_upload(const HttpResponse& response) const {
    if (!response.error.empty()) return interruption(response.error, response.retry_after);
    const UploadReply reply = read_upload_reply(response.body);
    if (reply.status == UploadStatus::done) return file_event::Sent{};
    const std::string cause = reply.message.empty() ? "the server did not take it" : reply.message;
    if (reply.status == UploadStatus::retry) return interruption(cause);
    return file_event::Refused{{code::upload_refused, cause}};
}

}  // namespace divvy
