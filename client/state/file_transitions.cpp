#include "state/file_transitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/base/boinc_codes.h"
#include "state/rules/backoff.h"
#include "state/transition_table.h"

namespace divvy {
namespace {

const std::vector<std::string>& urls_of(const File& file, Direction direction) {
    return direction == Direction::upload ? file.upload_urls : file.download_urls;
}

Direction direction_of(const File& file) {
    return file.is<file_state::Present>() ? Direction::upload : Direction::download;
}

// "upload of result_0"
std::string transfer_phrase(const File& file) {
    return (direction_of(file) == Direction::upload ? "upload of " : "download of ") + file.name;
}

// Transfers end by the thousand, so the plan waits for more of them.
template <class To>
void finish_transfer(FileChange& change, const FileEvent& /*event*/) {
    change.effects.info(change.project, "Finished " + transfer_phrase(change.file));
    change.project.retry_of(direction_of(change.file)) = {};
    change.file.state = To{};
    change.effects.save = change.effects.replan = When::soon;
}

void take_output(FileChange& change, const file_event::Made& event) {
    change.file.state = file_state::Present{};
    change.file.size = event.size;
    change.file.md5 = event.md5;
    change.effects.save = When::soon;
    change.effects.replan = When::now;
}

void give_up_transfer(FileChange& change, const file_event::Refused& event) {
    change.effects.info(
        change.project,
        fmt::format("Giving up on {}: {}", transfer_phrase(change.file), event.failure.message));
    change.file.state = file_state::Failed{event.failure.exit_status, event.failure.message};
    change.effects.replan = When::now;
}

void back_off(FileChange& change, const file_event::Interrupted& event) {
    // After that many in a row the fault is taken to be the server's, and all of its files wait.
    constexpr int failures_before_project_backoff = 3;
    const Time now = change.now;
    const auto pause_after = [&](int failures) {
        return std::max(event.least_pause, transfer_backoff(failures, event.chance, event.times));
    };
    TransferRetry& retry = *change.file.retry();
    if (retry.failures++ == 0) retry.since = now;
    if (now - retry.since > event.times.transfer_limit)
        return give_up_transfer(change, {{code::http_permanent, event.cause}});

    // Each mirror gets a try before the first pause.
    const auto mirrors = static_cast<int>(urls_of(change.file, direction_of(change.file)).size());
    const Seconds pause =
        retry.failures % mirrors != 0 ? Seconds{0} : pause_after(retry.failures / mirrors);
    retry.not_before = now + pause;
    TransferRetry& all = change.project.retry_of(direction_of(change.file));
    if (pause > Seconds{0} && ++all.failures >= failures_before_project_backoff)
        all.not_before = now + pause_after(1 + all.failures - failures_before_project_backoff);
    change.effects.info(change.project,
                        fmt::format("Temporarily failed {}: {}; trying again in {:.0f} s",
                                    transfer_phrase(change.file), event.cause, pause.count()));
    change.effects.save = change.effects.replan = When::soon;
}

void try_next_mirror(FileChange& change, const file_event::Rejected& event) {
    if (change.file.backoff().failures + 1 < std::ssize(change.file.download_urls))
        return back_off(change, event.unless_last);
    give_up_transfer(change, {{event.code, event.unless_last.cause}});
}

void end_backoff(FileChange& change, const file_event::Retried& /*event*/) {
    change.file.retry()->not_before = {};
    change.project.retry_of(direction_of(change.file)) = {};
    change.effects.replan = When::now;
}

void start_again(FileChange& change, const file_event::Abandoned& /*event*/) {
    change.effects.replan = When::soon;
}

void want_again(FileChange& change, const file_event::Missing& /*event*/) {
    change.file.state = file_state::Absent{};
    change.effects.replan = When::now;
}

// The task's disk bound counts on the room that this frees.
void delete_early(FileChange& change, const file_event::Released& /*event*/) {
    if (change.file.sticky) return;
    change.file.state = file_state::Uploaded{.is_kept = false};
    change.effects.save = When::now;
    change.effects.unneeded_files.push_back({change.project.url, change.file.name});
}

constexpr auto file_transitions = [] {
    using namespace file_state;
    using namespace file_event;
    // A comment names the states that a row may lead to.
    return std::to_array<bool (*)(FileChange&, const FileEvent&)>({
        on<Absent, Downloaded, finish_transfer<Present>>, on<Absent, Made, take_output>,  // Present
        on<Absent, Interrupted, back_off>,                                                // Failed
        on<Absent, Rejected, try_next_mirror>,                                            // Failed
        on<Absent, Refused, give_up_transfer>,                                            // Failed
        on<Absent, Retried, end_backoff>, on<Absent, Abandoned, start_again>,

        on<Present, Sent, finish_transfer<Uploaded>>, on<Present, Made, take_output>,
        on<Present, Interrupted, back_off>,                                   // Failed
        on<Present, Refused, give_up_transfer>,                               // Failed
        on<Present, Retried, end_backoff>, on<Present, Missing, want_again>,  // Absent

        on<Uploaded, Released, delete_early>,

        on<Failed, Made, take_output>,    // Present
        on<Failed, Missing, want_again>,  // Absent
    });
}();

}  // namespace

void apply(FileChange change, const FileEvent& event) {
    take_row(file_transitions, change, event);
}

Effects apply(State& state, const FileId& id, const FileEvent& event, Time now) {
    Effects effects;
    Project* const project = state.project(id.project_url);
    if (File* const file = project == nullptr ? nullptr : project->file(id.name))
        apply({*project, *file, now, effects}, event);
    return effects;
}

void mark_missing(Project& project, File& file) {
    Effects effects;
    apply({project, file, {}, effects}, file_event::Missing{});
}

void require_signature(Project& project, File& file) {
    if (file.signature_required || file.is_user_file) return;
    file.signature_required = true;
    mark_missing(project, file);
}

const std::string& current_url(const File& file, Direction direction) {
    const std::vector<std::string>& urls = urls_of(file, direction);
    return urls[static_cast<std::size_t>(file.backoff().failures) % urls.size()];
}

Time transfer_due(const Project& project, const File& file, Direction direction) {
    return std::max(file.backoff().not_before, project.retry_of(direction).not_before);
}

}  // namespace divvy
