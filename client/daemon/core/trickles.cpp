#include "daemon/core/trickles.h"

#include "daemon/core/clock.h"
#include "host/app/slot.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::string_view up_prefix = "trickle_up_";

// A server keeps 256 KiB of a message.
constexpr Bytes longest_trickle{1 << 20};
constexpr std::size_t most_trickles_in_request = 1000;
constexpr std::size_t most_trickle_bytes_in_request = 4 << 20;

// Names carry the time in seconds. Of two messages in one second, the later counts as the next's.
Result<Path> unused_path(const Path& folder, const std::string& stem, Time time,
                         std::string_view suffix) {
    constexpr int most_tries = 100;
    const auto first = static_cast<std::int64_t>(time.time_since_epoch().count());
    for (std::int64_t second = first; second < first + most_tries; ++second) {
        Path path = folder / fmt::format("{}_{}{}", stem, second, suffix);
        if (std::error_code error; !exists(symlink_status(path, error))) return path;
    }
    return failure("too many trickle messages are waiting in {}", folder.string());
}

}  // namespace

void collect_trickle_up(Store& store, Log& log, const TaskId& task, const Path& slot) {
    const Path message = slot / slot_file::trickle_up;
    if (!path_exists(message) || contains(task.name, "/")) return;
    Result<> moved = failure("a trickle message of {} is longer than the limit of {} MiB",
                             task.name, longest_trickle.mebibytes());
    if (!(size_of_file(message) > longest_trickle)) {
        moved = unused_path(store.dir().project(task.project_url),
                            std::string{up_prefix} + task.name, wall_clock(), ".xml")
                    .and_then([&](const Path& path) { return move_file(message, path); });
    }
    Project& project = store.edit(Change::circumstance, task.project_url);
    if (!moved) return log.alert(project, moved.error());
    if (project.pending_contact == ContactReason::none)
        project.pending_contact = ContactReason::trickle_up;
}

std::map<Path, Trickle> waiting_trickles(const DataDir& dir, const Project& project) {
    std::map<Path, Trickle> trickles;
    std::size_t bytes = 0;
    for (const Path& path : entries_of(dir.project(project.url))) {
        if (trickles.size() == most_trickles_in_request || bytes > most_trickle_bytes_in_request)
            break;
        const std::string name = path.filename().string();
        const std::size_t time_at = name.rfind('_') + 1;
        if (!name.starts_with(up_prefix) || time_at <= up_prefix.size()) continue;
        const std::optional<double> time =
            parse_number(between(name.substr(time_at - 1), "_", ".").value_or(""));
        const Result<std::string> text = read_file(path, longest_trickle);
        if (!time || *time < 0 || *time > 1e12 || !text) continue;
        // A power cut leaves a message that was not synced empty, or with zeros.
        if (text->empty() || text->find('\0') != std::string::npos) continue;
        bytes += text->size();
        trickles[path] = {name.substr(up_prefix.size(), time_at - 1 - up_prefix.size()),
                          Time{Seconds{*time}}, *text};
    }
    return trickles;
}

Result<> deliver_trickle_down(const DataDir& dir, const Task& task, const Trickle& trickle) {
    return unused_path(dir.slot(task.progress()->slot), "trickle_down", trickle.time, "")
        .and_then([&](const Path& path) { return write_file(path, trickle.text + '\n'); });
}

}  // namespace divvy
