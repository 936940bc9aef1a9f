// The downloads of Transfers: the room that they need, and what becomes of each try.
#include <algorithm>

#include "daemon/projects/transfers.h"
#include "host/system/files.h"
#include "model/base/boinc_codes.h"
#include "plan/limits/capacity.h"

namespace divvy {
namespace {

// A download looks at the free space after each mebibyte.
constexpr Bytes reserve_margin{2 << 20};
constexpr const char* other_page_phrase =
    "another page came in its place, as from a network that wants a login";

}  // namespace

Download Transfers::download_of(const Project& project, const File& file) const {
    const bool has_known_size = file.size.count > 0 && !options().dont_check_file_sizes;
    const Bytes room = disk_free_ - disk_reserve(store_.state().host, inputs_.preferences);
    return {file, store_.dir().project(project.url) / file.name, project.code_sign_key,
            has_known_size, has_known_size ? file.size : std::max(room, Bytes{})};
}

// What the other downloads have yet to fetch counts as used.
bool Transfers::has_disk_room(const Project& project, const Download& download) {
    const Bytes known_need = std::get<file_state::Absent>(download.file.state).room_needed;
    Bytes needed = disk_reserve(store_.state().host, inputs_.preferences) + reserve_margin;
    if (download.has_known_size) {
        needed += download.room().times(1.01) - size_of_file(download.target()).value_or(Bytes{});
    } else {
        needed = std::max(needed, known_need);
    }
    Bytes free = disk_free_;
    for (const auto& [key, active] : active_) {
        const Bytes done =
            active.offset + (active.request ? http_.traffic_of(*active.request).down : Bytes{});
        free = free - std::max(active.size - done, Bytes{});
    }
    const bool has_room = needed <= free;
    if (has_room == (known_need > Bytes{}))
        tell(project, download.file, file_event::RoomNeeded{has_room ? Bytes{} : needed});
    return has_room;
}

void Transfers::download(const Project& project, const File& file) {
    const Download wanted = download_of(project, file);
    if (const Bytes have = size_of_file(wanted.path).value_or(Bytes{});
        have.count > 0 && have >= file.size) {
        // A client that died may have fetched it already.
        if (file.signature_required || !file.md5.empty()) return check(project, file, true, false);
        remove_path(wanted.path);
    }
    if (!has_disk_room(project, wanted)) return;
    make_folder(wanted.path.parent_path());
    log_.info(project, "Started download of " + file.name);
    // Packing makes some files a little longer.
    const Bytes most = file.is_served_gzipped ? wanted.most.times(1.01) + Bytes{4096} : wanted.most;
    request(
        project, file, Direction::download,
        {.url = current_url(file, Direction::download),
         .target = wanted.target(),
         .disk_reserve = disk_reserve(store_.state().host, inputs_.preferences),
         .keeps_encoding = wanted.is_wanted_packed(),
         .most_bytes = most},
        [this, was_resumed = size_of_file(wanted.target()) > Bytes{}](
            const Project& owner, const File& fetched, const HttpResponse& response) {
            // Without a checksum, nothing else would tell a login page from the file.
            const bool is_page_for_unsigned = response.is_web_page && response.is_other_file &&
                                              fetched.md5.empty() && !fetched.signature_required;
            if (response.error.empty() && !(was_resumed && response.cannot_resume) &&
                !is_page_for_unsigned)
                return check(owner, fetched, was_resumed,
                             response.is_web_page || response.is_other_file);
            tell(owner, fetched, failure_of(download_of(owner, fetched), response, was_resumed));
        });
}

FileEvent Transfers::failure_of(const Download& download, const HttpResponse& response,
                                bool was_resumed) {
    if (response.has_reached_reserve || (response.is_too_long && !download.has_known_size)) {
        const Bytes reached =
            std::max(download.room(), size_of_file(download.target()).value_or(Bytes{}).times(1.5));
        remove_path(download.target());
        return file_event::RoomNeeded{
            reached + disk_reserve(store_.state().host, inputs_.preferences) + reserve_margin};
    }
    const bool is_gone = response.status == 404 || response.status == 410;
    const FailedTransfer facts{
        .has_met_bad_disk = !store_.disk().is_sound() && !store_.state().is_disk_full,
        .is_bad_url = response.is_bad_url,
        // A server's own errors come as web pages too.
        .is_other_page = response.is_other_file || (response.is_web_page && response.status < 400),
        .is_denied = is_gone || response.is_too_long,
        .has_answer = response.status != 0};
    const bool has_wrong_bytes = response.is_too_long || response.error.empty();
    if (facts.is_other_page && response.status < 400 &&
        (has_wrong_bytes || response.cannot_resume)) {
        if (!response.cannot_resume) remove_path(download.target());
        // A server that cannot resume may also be one that redirects.
        if (!response.cannot_resume || response.is_web_page)
            return failed_try(other_page_phrase, facts, code::http_permanent);
    }
    // A fault may lie in the part that was there before, so that gets one more try from the start.
    if (((was_resumed && response.cannot_resume) || facts.is_denied) &&
        remove_path(download.target()) && was_resumed)
        return file_event::Abandoned{};
    return failed_try(response.error, facts,
                      response.is_too_long ? code::wrong_size : code::http_permanent,
                      response.retry_after);
}

void Transfers::check(const Project& project, const File& file, bool may_start_over,
                      bool may_be_other_page) {
    const FileId key{project.url, file.name};
    const Download checked = download_of(project, file);
    active_[key] = {Direction::download};
    loop_.in_background(
        [checked] { return check_download(checked); },
        [this, key, checked, may_start_over,
         may_be_other_page](const std::optional<TaskFailure>& defect) {
            active_.erase(key);
            store_.send(key, outcome_of(key, checked, may_start_over, may_be_other_page, defect));
            go_on();
        });
}

FileEvent Transfers::outcome_of(const FileId& id, const Download& checked, bool may_start_over,
                                bool may_be_other_page, const std::optional<TaskFailure>& defect) {
    const Project* const owner = store_.state().project(id.project_url);
    const File* const wanted = owner == nullptr ? nullptr : owner->file(id.name);
    // A reply may have made a program of it in the meantime.
    if (wanted == nullptr || wanted->signature_required != checked.file.signature_required)
        return file_event::Abandoned{};
    if (!defect && path_exists(checked.path)) return file_event::Downloaded{};
    if (!defect || (may_start_over && !path_exists(checked.path))) return file_event::Abandoned{};
    // Without a code, it is the computer that could not read or keep the file. An earlier file that
    // could not be removed says nothing about the server's.
    const bool is_servers_fault = defect->exit_status != 0 && !may_start_over;
    return failed_try(may_be_other_page ? other_page_phrase : defect->message,
                      {.has_met_bad_disk = !store_.disk().is_sound() && path_exists(checked.path),
                       .is_other_page = may_be_other_page,
                       .is_denied = is_servers_fault && store_.state().disk_fault.empty(),
                       .has_answer = true},
                      defect->exit_status);
}

}  // namespace divvy
