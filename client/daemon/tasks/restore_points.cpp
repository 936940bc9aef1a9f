#include "daemon/tasks/restore_points.h"

#include <algorithm>

#include "daemon/core/slot_files.h"
#include "host/app/run_mark.h"
#include "host/app/slot.h"

namespace divvy {
namespace {

struct Draft {
    std::vector<TaskFile> files;  // without contents
    Bytes cost;
};

Result<Draft> write_draft(const Path& path, RestorePoint point) {
    const std::string text = write_restore_point(point);
    // Reading a file for its checksum is cheaper than copying it, and wears nothing.
    constexpr double cost_of_reading = 0.002;
    Bytes cost{std::ssize(text)};
    for (TaskFile& file : point.files) {
        if (file.keeps_changing && !file.checksum.empty()) cost += file.size.times(cost_of_reading);
        file.content.reset();
    }
    Result<> written = make_folder(path.parent_path());
    if (written) written = replace_file(path, text, Access::owner_only);
    return written.map([&] { return Draft{std::move(point.files), cost}; });
}

// A task that has a mark and no restore point began its last run from nothing.
Result<task_event::RolledBack> roll_back(const Resumption& resumption) {
    const auto& [places, point_path, present, is_virtual] = resumption;
    const Result<std::string> text = read_file_if_present(point_path, longest_state_file);
    if (!text) return error_of(text);
    const std::optional<RestorePoint> point = read_restore_point(*text);
    const bool has_point = point && point->task == present.task;
    if (has_point && can_restore(places, point->files))
        return restore_task_files(places, point->files).map([&] {
            return task_event::RolledBack{point->checkpoint};
        });
    // A virtual machine's disk has a file system of its own, and its wrapper keeps snapshots.
    if (has_point && is_virtual) return task_event::RolledBack{present.checkpoint, false};
    return restore_task_files(places, {}).map([] { return task_event::RolledBack{}; });
}

}  // namespace

Result<Resumed> ready_to_resume(const Resumption& resumption) {
    const TaskPlaces& places = resumption.places;
    RestorePoint point = resumption.point;
    Resumed resumed;
    const std::optional<RunMark> mark = read_run_mark(places.slot);
    // A slot that has been emptied holds not even the links, and its outputs are of no use alone.
    const bool is_emptied = list_task_files({places.slot}).empty();
    if (mark && was_last_run_by(places.slot, mark->client_pid)) {
        const Result<task_event::RolledBack> done = roll_back(resumption);
        if (!done) return error_of(done);
        resumed.roll_back = *done;
    } else if (is_emptied) {
        if (const Result<> done = restore_task_files(places, {}); !done) return error_of(done);
        if (point.checkpoint.elapsed > Seconds{0}) resumed.roll_back.emplace();
    }
    if (resumed.roll_back) point.checkpoint = resumed.roll_back->checkpoint.value_or(Effort{});
    for (std::size_t i = 0; i < places.outputs.size(); ++i)
        remove_path(unpacked_output(places.slot, i));
    point.files = *copy_task_files(places, {});
    Result<Draft> draft = write_draft(resumption.point_path, std::move(point));
    if (!draft) return error_of(draft);
    resumed.files = std::move(draft->files);
    return resumed;
}

void RestorePoints::begin(const TaskId& id, std::vector<TaskFile> files) {
    const Seconds now = steady_clock();
    followed_[id] = {std::move(files), now, now, now,
                     store_.state().task(id)->progress()->checkpoint.elapsed};
}

// Some apps checkpoint without saying so, and theirs are made by the clock.
void RestorePoints::keep_up() {
    if (is_busy_ || !store_.state().disk_fault.empty()) return;
    const Seconds now = steady_clock();
    for (auto& [id, followed] : followed_) {
        const Seconds interval =
            std::clamp(followed.made - followed.began, Seconds{1}, Seconds{60});
        const bool has_checkpointed =
            store_.state().task(id)->progress()->checkpoint.elapsed != followed.checkpoint;
        if (now >= followed.not_before && (has_checkpointed || now >= followed.made + interval))
            return make(id, followed);
    }
}

void RestorePoints::make(const TaskId& id, Followed& followed) {
    // This spares the disk: it is 4 GB a day, for a task whose files are large and keep changing.
    constexpr double bytes_a_second = 50e3;
    const Task& task = *store_.state().task(id);
    const Path path = store_.dir().restore_point(task.progress()->slot);
    const Path next = path.parent_path() / "next";
    followed.made = steady_clock();
    followed.checkpoint = task.progress()->checkpoint.elapsed;
    is_busy_ = true;
    loop_.in_background(
        [places = places_of(store_.dir(), *store_.state().project(id.project_url), task), next,
         earlier = followed.files,
         point = RestorePoint{id, task.progress()->checkpoint}]() -> std::optional<Draft> {
            std::optional<std::vector<TaskFile>> files = copy_task_files(places, earlier);
            if (!files) return std::nullopt;
            // By these two the next client knows whose slot it is.
            for (const char* name : {slot_file::record, slot_file::init_data})
                flush_to_disk(places.slot / name);
            Result<Draft> draft =
                write_draft(next, {point.task, point.checkpoint, std::move(*files)});
            return draft ? std::optional{std::move(*draft)} : std::nullopt;
        },
        [this, id, path, next, began = followed.began](std::optional<Draft> draft) {
            is_busy_ = false;
            // Files that were read while the run ended, or the disk filled, may be of no one
            // moment.
            const auto still = followed_.find(id);
            if (draft && still != followed_.end() && still->second.began == began &&
                store_.disk().is_sound() && move_file(next, path)) {
                still->second.files = std::move(draft->files);
                still->second.not_before =
                    steady_clock() +
                    Seconds{static_cast<double>(draft->cost.count) / bytes_a_second};
            } else if (draft) {
                remove_path(next);
            }
            keep_up();
        });
}

}  // namespace divvy
