#include "daemon/tasks/task_end.h"

#include "daemon/core/clock.h"
#include "daemon/tasks/trickles.h"
#include "host/app/slot.h"
#include "model/base/text.h"
#include "state/lifecycle.h"
#include "wire/app/app_messages.h"
#include "wire/state/slot_gpus.h"

namespace divvy {
namespace {

// What fits in a server's database field.
constexpr Bytes most_stderr{63L * 1024};

void take_final_figures(const Path& slot, Task& task) {
    const Progress& progress = *task.progress;
    task.final_cpu_time = progress.current.cpu_time;
    task.final_elapsed = progress.current.elapsed;
    task.final_peak_memory = progress.peak_memory;
    task.final_peak_disk = std::max(progress.peak_disk, size_of_slot(slot));
    const std::string errors = read_tail(slot / slot_file::errors, most_stderr);
    if (!errors.empty()) task.stderr_text = "<stderr_txt>\n" + errors + "\n</stderr_txt>\n";
}

void log_job(Context& context, const Project& project, const Task& task) {
    const Workunit* const workunit = project.workunit_of(task);
    const AppVersion* const version = project.version_of(task);
    if (version == nullptr) return;
    const Seconds estimate{workunit->fpops_estimate / version->speed()};
    const Result<> logged =
        append_to_file(context.dir.job_log(project.url),
                       job_log_line(task, estimate, workunit->fpops_estimate, wall_clock()));
    if (!logged) context.log.alert(project, logged.error());
}

}  // namespace

void conclude_task(Context& context, Store& store, Project& project, Task& task,
                   const std::optional<TaskFailure>& failure) {
    std::optional<Path> slot;
    if (task.progress) {
        slot = context.dir.slot(task.progress->slot);
        take_final_figures(*slot, task);
        collect_trickle_up(context, project, task);
    }
    if (failure) {
        fail_task(project, task, *failure, wall_clock());
        context.log.info(project, fmt::format("Task {} failed: {}", task.name, failure->message));
    } else {
        task.state = TaskState::uploading;
        task.progress.reset();
        ++project.succeeded;
        context.log.info(project, fmt::format("Computation for task {} finished", task.name));
    }
    // Until this is durable, the slot is what a restart would go by.
    const bool is_recorded = store.record(project, task);
    if (!failure) log_job(context, project, task);
    if (slot && is_recorded) clear_slot(*slot);
    context.changed();
}

std::optional<FinishNote> finish_note_in(const DataDir& dir, const Task& task) {
    const Result<std::string> text = read_file(dir.slot(task.progress->slot) / slot_file::finish);
    return text ? std::optional{read_finish_note(*text)} : std::nullopt;
}

void trim_errors(const Path& slot) {
    constexpr Bytes flood{16 << 20};
    const Path path = slot / slot_file::errors;
    if (size_of_file(path) > flood) cut_to_tail(path, most_stderr);
}

void recover_slots(Context& context) {
    std::vector<Task*> begun;
    for (Project& project : context.state.projects) {
        for (Task& task : project.tasks) {
            if (task.progress) begun.push_back(&task);
        }
    }
    for (const Path& slot : entries_of(context.dir.slots())) {
        const std::optional<int> number = parse_integer(slot.filename().string());
        const std::optional<SlotRecord> record =
            read_slot_record(read_file(slot / slot_file::record).value_or(""));
        if (!number || !record) continue;
        Task* const owner = context.state.task(record->task);
        // The state file may still give the slot to the task that had it before.
        for (Task* task : begun) {
            if (task != owner && task->progress && task->progress->slot == *number)
                task->progress.reset();
        }
        if (owner == nullptr || !owner->has_work_left()) continue;
        Progress& progress = owner->progress ? *owner->progress : owner->progress.emplace();
        progress.slot = *number;
        begun.push_back(owner);
        if (record->progress.checkpoint.elapsed >= progress.checkpoint.elapsed) {
            progress.checkpoint = record->progress.checkpoint;
        }
        progress.current = progress.checkpoint;
        progress.peak_memory = record->progress.peak_memory;
        progress.peak_disk = record->progress.peak_disk;
        progress.gpu_ids =
            read_slot_gpus(read_file(slot / slot_file::gpus).value_or(""),
                           read_file(slot / slot_file::init_data).value_or(""), context.gpus);
    }
}

}  // namespace divvy
