#include "daemon/projects/transfers.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "host/system/files.h"
#include "model/base/boinc_codes.h"
#include "plan/limits/suspend_reasons.h"
#include "state/rules/backoff.h"
#include "state/rules/traffic.h"
#include "wire/server/upload.h"

namespace divvy {
namespace {

// After that many in a row the fault is taken to be the server's, and all of its files wait.
constexpr int failures_before_project_pause = 3;

std::string_view name_of(Direction direction) {
    return direction == Direction::upload ? "upload" : "download";
}

// Each failure moves on to the next mirror.
const std::string& current_url(const File& file, const std::vector<std::string>& urls) {
    return urls[static_cast<std::size_t>(file.retry.failures) % urls.size()];
}

Time due_time(const Project& project, const File& file, Direction direction) {
    return std::max(file.retry.not_before, project.retry_of(direction).not_before);
}

bool is_last_mirror(const File& file) {
    return file.retry.failures + 1 >= std::ssize(file.download_urls);
}

}  // namespace

Time Transfers::start_due() {
    const Time now = wall_clock();
    Time next = never;
    next_up_.clear();
    const bool is_allowed = may_use_network(context_.world());
    for (Project& project : context_.state.projects) {
        if (!is_allowed) {
            cancel(project);
            continue;
        }
        for (auto& [name, direction] : wanted_transfers(project)) {
            File& file = *project.file(name);
            if (const Time due = due_time(project, file, direction); now < due) {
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

void Transfers::start(Project& project, File& file, Direction direction) {
    if (active_.contains({project.url, file.name})) return;
    direction == Direction::upload ? upload(project, file) : download(project, file);
}

void Transfers::go_on() {
    context_.changed_soon();
    if (!context_.state.disk_fault.empty()) return;
    for (auto& [way, names] : next_up_) {
        const auto& [url, direction] = way;
        Project* const project = context_.state.project(url);
        for (; project != nullptr && !names.empty() && has_room(*project, direction);
             names.pop_front()) {
            File* const file = project->file(names.front());
            if (file == nullptr || wall_clock() < due_time(*project, *file, direction)) continue;
            if (direction == Direction::upload ? file->awaits_upload()
                                               : file->status == file_absent)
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
        if (direction == Direction::download && file.retry.failures > 0) {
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

void Transfers::abort(Project& project, File& file, Direction direction) {
    const auto found = active_.find({project.url, file.name});
    if (found != active_.end() && found->second.request) {
        http_.cancel(*found->second.request);
        active_.erase(found);
    }
    if (direction == Direction::download) remove_path(download_of(project, file).target());
    give_up(project, file, direction, {code::aborted_via_gui, "aborted by the user"});
}

bool Transfers::has_room(const Project& project, Direction direction) const {
    int in_all = 0;
    int for_project = 0;
    for (const auto& [key, active] : active_) {
        if (active.direction != direction) continue;
        ++in_all;
        if (key.project_url == project.url) ++for_project;
    }
    const Options& options = context_.config.options;
    return in_all < options.max_file_xfers && for_project < options.max_file_xfers_per_project;
}

void Transfers::request(const Project& project, const File& file, Direction direction,
                        HttpRequest request, Continuation then) {
    const Key key{project.url, file.name};
    const Path target = request.target;
    const auto done = [this, key, direction, target,
                       then = std::move(then)](const HttpResponse& response) {
        active_.erase(key);
        const Traffic& traffic = response.traffic;
        record_bandwidth(context_.state.bandwidth, direction,
                         direction == Direction::upload ? traffic.up : traffic.down,
                         response.duration);
        Project& owner = *context_.state.project(key.project_url);
        // Its task may have been aborted and reported in the meantime.
        if (File* const wanted = owner.file(key.file_name)) {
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
    const bool has_known_size =
        file.size.count > 0 && !context_.config.options.dont_check_file_sizes;
    return {file, context_.dir.project(project.url) / file.name, project.code_sign_key,
            has_known_size, has_known_size ? file.size : context_.state.host.disk_free};
}

void Transfers::download(Project& project, File& file) {
    const Download wanted = download_of(project, file);
    if (const Bytes have = size_of_file(wanted.path).value_or(Bytes{});
        have.count > 0 && have >= file.size) {
        // A client that died may have fetched it already.
        if (file.signature_required || !file.md5.empty()) return check(project, file, true);
        remove_path(wanted.path);
    }
    make_folder(wanted.path.parent_path());
    context_.log.info(project, "Started download of " + file.name);
    // Packing makes some files a little longer.
    const Bytes most = file.is_served_gzipped ? wanted.most.times(1.01) + Bytes{4096} : wanted.most;
    request(project, file, Direction::download,
            {.url = current_url(file, file.download_urls),
             .target = wanted.target(),
             .most_bytes = most},
            [this, was_resumed = size_of_file(wanted.target()) > Bytes{}](
                Project& owner, File& fetched, const HttpResponse& response) {
                end_download(owner, fetched, response, was_resumed);
            });
}

void Transfers::end_download(Project& project, File& file, const HttpResponse& response,
                             bool was_resumed) {
    // A fault may lie in the part that was there before, so that gets one more try from the start.
    const bool must_start_over = was_resumed && response.cannot_resume;
    if (response.error.empty() && !must_start_over) return check(project, file, was_resumed);
    if (!store_.disk().is_sound()) return;
    if (!must_start_over && !response.is_too_long && response.status != 404 &&
        response.status != 410) {
        return retry_later(project, file, Direction::download, response.error,
                           response.retry_after);
    }
    if (remove_path(download_of(project, file).target()) && was_resumed) return;
    reject(project, file,
           {response.is_too_long ? code::wrong_size : code::http_permanent, response.error});
}

void Transfers::check(const Project& project, const File& file, bool may_start_over) {
    const Key key{project.url, file.name};
    const Download checked = download_of(project, file);
    active_[key] = {Direction::download};
    context_.loop.in_background(
        [checked] { return check_download(checked); },
        [this, key, checked, may_start_over](const std::optional<TaskFailure>& defect) {
            active_.erase(key);
            end_check(key, checked, may_start_over, defect);
            go_on();
        });
}

void Transfers::end_check(const Key& key, const Download& checked, bool may_start_over,
                          const std::optional<TaskFailure>& defect) {
    Project* const owner = context_.state.project(key.project_url);
    File* const wanted = owner == nullptr ? nullptr : owner->file(key.file_name);
    // A reply may have made a program of it in the meantime.
    if (wanted == nullptr || wanted->has_failed() ||
        wanted->signature_required != checked.file.signature_required)
        return;
    if (defect && store_.disk().is_sound() && (!may_start_over || path_exists(checked.path)))
        reject(*owner, *wanted, *defect);
    if (defect || !path_exists(checked.path)) return;
    wanted->status = file_present;
    succeed(*owner, *wanted, Direction::download);
}

void Transfers::reject(Project& project, File& file, const TaskFailure& defect) {
    if (is_last_mirror(file)) return give_up(project, file, Direction::download, defect);
    retry_later(project, file, Direction::download, defect.message);
}

void Transfers::succeed(Project& project, File& file, Direction direction) {
    file.retry = project.retry_of(direction) = {};
    store_.save_soon();
    context_.log.info(project, fmt::format("Finished {} of {}", name_of(direction), file.name));
}

void Transfers::upload(Project& project, File& file) {
    if (size_of_file(context_.dir.project(project.url) / file.name) != file.size) {
        return give_up(project, file, Direction::upload,
                       {code::not_found, "it has gone or changed"});
    }
    context_.log.info(project, "Started upload of " + file.name);
    if (file.size < upload_resume_threshold) return send(project, file, {});
    request(project, file, Direction::upload,
            {.url = current_url(file, file.upload_urls), .body = upload_size_query(file)},
            [this](Project& owner, File& output, const HttpResponse& response) {
                const UploadReply reply = read_upload_reply(response.body);
                if (!response.error.empty() || reply.status != UploadStatus::done)
                    return end_upload(owner, output, response);
                send(owner, output,
                     reply.size_on_server <= output.size ? reply.size_on_server : Bytes{});
            });
}

void Transfers::send(const Project& project, const File& file, Bytes offset) {
    request(project, file, Direction::upload,
            {.url = current_url(file, file.upload_urls),
             .body = upload_header(file, offset),
             .body_file = context_.dir.project(project.url) / file.name,
             .body_file_offset = offset},
            [this](Project& owner, File& output, const HttpResponse& response) {
                end_upload(owner, output, response);
            });
}

void Transfers::end_upload(Project& project, File& file, const HttpResponse& response) {
    if (!response.error.empty())
        return retry_later(project, file, Direction::upload, response.error, response.retry_after);
    const UploadReply reply = read_upload_reply(response.body);
    const std::string cause = reply.message.empty() ? "the server did not take it" : reply.message;
    switch (reply.status) {
        case UploadStatus::retry: return retry_later(project, file, Direction::upload, cause);
        case UploadStatus::refused:
            return give_up(project, file, Direction::upload, {code::upload_refused, cause});
        case UploadStatus::done: file.uploaded = true; succeed(project, file, Direction::upload);
    }
}

void Transfers::retry_later(Project& project, File& file, Direction direction,
                            const std::string& cause, Seconds least_pause) {
    const Time now = wall_clock();
    const RetryTimes& times = context_.config.options.retries;
    if (file.retry.failures++ == 0) file.retry.since = now;
    if (now - file.retry.since > times.transfer_limit) {
        return give_up(project, file, direction, {code::http_permanent, cause});
    }
    // Each mirror gets a try before the first pause.
    const auto mirrors = static_cast<int>(
        (direction == Direction::upload ? file.upload_urls : file.download_urls).size());
    const Seconds pause =
        file.retry.failures % mirrors != 0
            ? Seconds{0}
            : std::max(least_pause,
                       transfer_backoff(file.retry.failures / mirrors, chance(), times));
    file.retry.not_before = now + pause;
    TransferRetry& all = project.retry_of(direction);
    if (pause > Seconds{0} && ++all.failures >= failures_before_project_pause) {
        const int more = all.failures - failures_before_project_pause;
        all.not_before = now + std::max(least_pause, transfer_backoff(1 + more, chance(), times));
    }
    context_.log.info(project,
                      fmt::format("Temporarily failed {} of {}: {}; trying again in {:.0f} s",
                                  name_of(direction), file.name, cause, pause.count()));
    store_.save_soon();
}

void Transfers::give_up(Project& project, File& file, Direction direction,
                        const TaskFailure& failure) {
    file.status = failure.exit_status;
    file.error = failure.message;
    file.retry = {};
    context_.log.info(project, fmt::format("Giving up on {} of {}: {}", name_of(direction),
                                           file.name, failure.message));
    context_.changed();
}

}  // namespace divvy
