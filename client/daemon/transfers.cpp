#include "daemon/transfers.h"

#include <algorithm>
#include <fstream>

#include "daemon/clock.h"
#include "host/files.h"
#include "model/boinc_codes.h"
#include "model/text.h"
#include "plan/backoff.h"
#include "wire/crypto.h"
#include "wire/upload.h"

namespace divvy {
namespace {

// In each direction.
constexpr int most_at_once = 8;
constexpr int most_per_project = 2;
constexpr Seconds give_up_after = std::chrono::days{90};

std::string_view name_of(Direction direction) {
    return direction == Direction::upload ? "upload" : "download";
}

// Each failure moves on to the next mirror.
const std::string& current_url(const File& file, const std::vector<std::string>& urls) {
    return urls[static_cast<std::size_t>(file.retry.failures) % urls.size()];
}

std::optional<TaskFailure> defect_in(const Path& path, const File& file, const Project& project) {
    const std::optional<Bytes> size = size_of_file(path);
    if (!size || (file.size.count > 0 && *size != file.size)) {
        return TaskFailure{code::wrong_size, "it has the wrong size"};
    }
    std::ifstream stream{path, std::ios::binary};
    const std::string md5 = md5_hex(stream);
    if (file.signature_required && file.signature.empty()) {
        return TaskFailure{code::no_signature, "it is a program without a signature"};
    }
    if (file.signature_required && !is_signed(md5, file.signature, project.code_sign_key)) {
        return TaskFailure{code::signature_failed, "its signature is not the project's"};
    }
    if (!file.md5.empty() && !equal_ignoring_case(md5, file.md5)) {
        return TaskFailure{code::md5_failed, "its MD5 is wrong"};
    }
    return std::nullopt;
}

}  // namespace

Time Transfers::start_due() {
    const Time now = wall_clock();
    Time next = never;
    if (context_.state.network_mode.is_off(now)) return next;
    for (Project& project : context_.state.projects) {
        for (const auto& [name, direction] : wanted_transfers(project)) {
            File& file = *project.file(name);
            if (now < file.retry.not_before) {
                next = std::min(next, file.retry.not_before);
            } else if (!active_.contains({project.url, name}) && has_room(project, direction)) {
                direction == Direction::upload ? upload(project, file) : download(project, file);
            }
        }
    }
    return next;
}

bool Transfers::has_room(const Project& project, Direction direction) const {
    int in_all = 0;
    int for_project = 0;
    for (const auto& [key, way] : active_) {
        if (way != direction) continue;
        ++in_all;
        if (key.project_url == project.url) ++for_project;
    }
    return in_all < most_at_once && for_project < most_per_project;
}

void Transfers::request(const Project& project, const File& file, Direction direction,
                        HttpRequest request, Continuation then) {
    const Key key{project.url, file.name};
    active_[key] = direction;
    http_.start(std::move(request),
                [this, key, then = std::move(then)](const HttpResponse& response) {
                    active_.erase(key);
                    Project& owner = *context_.state.project(key.project_url);
                    // Its task may have been aborted and reported in the meantime.
                    if (File* const wanted = owner.file(key.file_name)) {
                        then(owner, *wanted, response);
                    } else {
                        remove_path(context_.dir.project(owner.url) / key.file_name);
                    }
                    context_.changed();
                });
}

void Transfers::download(Project& project, File& file) {
    const Path path = context_.dir.project(project.url) / file.name;
    const Bytes have = size_of_file(path).value_or(Bytes{});
    if (have.count > 0 && have >= file.size) {
        // A client that died may have fetched it already.
        const bool can_be_checked = file.signature_required || !file.md5.empty();
        if (can_be_checked && !defect_in(path, file, project)) {
            file.status = file_present;
            return context_.changed();
        }
        remove_path(path);
    }
    make_folder(path.parent_path());
    context_.log.info(project, "Started download of " + file.name);
    const Bytes limit = file.size.count > 0 ? file.size : context_.state.host.disk_free;
    request(project, file, Direction::download,
            {.url = current_url(file, file.download_urls), .target = path, .most_bytes = limit},
            [this, was_resumed = have.count > 0 && have < file.size](Project& owner, File& fetched,
                                                                     const HttpResponse& response) {
                end_download(owner, fetched, response, was_resumed);
            });
}

void Transfers::end_download(Project& project, File& file, const HttpResponse& response,
                             bool was_resumed) {
    const Path path = context_.dir.project(project.url) / file.name;
    const bool is_last_mirror = file.retry.failures + 1 >= std::ssize(file.download_urls);
    std::optional<TaskFailure> defect;
    if (response.is_too_long) {
        defect = {code::wrong_size, response.error};
    } else if ((response.status == 404 || response.status == 410) && is_last_mirror) {
        defect = {code::http_permanent, response.error};
    } else if (response.error.empty() || (was_resumed && response.cannot_resume)) {
        defect = defect_in(path, file, project);
    } else {
        return retry_later(project, file, Direction::download, response.error);
    }
    if (!defect) {
        flush_to_disk(path);
        file.status = file_present;
        file.retry = {};
        store_.save_soon();
        return context_.log.info(project, "Finished download of " + file.name);
    }
    // The fault may lie in the part that was there before, so that gets one more try from the
    // start.
    if (!remove_path(path) || !was_resumed) give_up(project, file, Direction::download, *defect);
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
                if (reply.status != UploadStatus::done) return end_upload(owner, output, response);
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
        return retry_later(project, file, Direction::upload, response.error);
    const UploadReply reply = read_upload_reply(response.body);
    const std::string cause = reply.message.empty() ? "the server did not take it" : reply.message;
    switch (reply.status) {
        case UploadStatus::retry: return retry_later(project, file, Direction::upload, cause);
        case UploadStatus::refused:
            return give_up(project, file, Direction::upload, {code::upload_refused, cause});
        case UploadStatus::done:
            file.uploaded = true;
            file.retry = {};
            context_.log.info(project, "Finished upload of " + file.name);
    }
}

void Transfers::retry_later(Project& project, File& file, Direction direction,
                            const std::string& cause) {
    const Time now = wall_clock();
    if (file.retry.failures++ == 0) file.retry.since = now;
    if (now - file.retry.since > give_up_after) {
        return give_up(project, file, direction, {code::http_permanent, cause});
    }
    // Each mirror gets a try before the first pause.
    const auto mirrors = static_cast<int>(
        (direction == Direction::upload ? file.upload_urls : file.download_urls).size());
    const Seconds pause = file.retry.failures % mirrors != 0
                              ? Seconds{0}
                              : transfer_backoff(file.retry.failures / mirrors, chance());
    file.retry.not_before = now + pause;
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
