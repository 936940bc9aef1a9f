#include "daemon/core/trickles.h"

#include "daemon/core/clock.h"
#include "host/app/slot.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::string_view up_prefix = "trickle_up_";

// Names carry the time in seconds. Of two messages in one second, the later counts as the next's.
Path unused_path(const Path& folder, const std::string& stem, Time time, std::string_view suffix) {
    for (auto second = static_cast<std::int64_t>(time.time_since_epoch().count());; ++second) {
        Path path = folder / fmt::format("{}_{}{}", stem, second, suffix);
        if (!path_exists(path)) return path;
    }
}

}  // namespace

void collect_trickle_up(Store& store, Log& log, const TaskId& task, const Path& slot) {
    const Path message = slot / slot_file::trickle_up;
    if (!path_exists(message) || contains(task.name, "/")) return;
    const Result<> moved =
        move_file(message, unused_path(store.dir().project(task.project_url),
                                       std::string{up_prefix} + task.name, wall_clock(), ".xml"));
    Project& project = store.edit(Change::circumstance, task.project_url);
    if (!moved) return log.alert(project, moved.error());
    if (project.pending_contact == ContactReason::none)
        project.pending_contact = ContactReason::trickle_up;
}

std::map<Path, Trickle> waiting_trickles(const DataDir& dir, const Project& project) {
    std::map<Path, Trickle> trickles;
    for (const Path& path : entries_of(dir.project(project.url))) {
        const std::string name = path.filename().string();
        const std::size_t time_at = name.rfind('_') + 1;
        if (!name.starts_with(up_prefix) || time_at <= up_prefix.size()) continue;
        const std::optional<double> time =
            parse_number(between(name.substr(time_at - 1), "_", ".").value_or(""));
        const Result<std::string> text = read_file(path);
        if (!time || !text) continue;
        trickles[path] = {name.substr(up_prefix.size(), time_at - 1 - up_prefix.size()),
                          Time{Seconds{*time}}, *text};
    }
    return trickles;
}

Result<> deliver_trickle_down(const DataDir& dir, const Task& task, const Trickle& trickle) {
    return write_file(
        unused_path(dir.slot(task.progress()->slot), "trickle_down", trickle.time, ""),
        trickle.text + '\n');
}

}  // namespace divvy
