#include "daemon/task_end.h"

#include <fstream>

#include "daemon/clock.h"
#include "daemon/trickles.h"
#include "host/slot.h"
#include "model/boinc_codes.h"
#include "model/text.h"
#include "plan/lifecycle.h"
#include "wire/app_messages.h"
#include "wire/crypto.h"
#include "wire/slot_gpus.h"

namespace divvy {
namespace {

// What fits in a server's database field.
constexpr Bytes most_stderr{63L * 1024};

Result<> take_output(const Path& path, File& file) {
    const std::optional<Bytes> size = size_of_file(path);
    if (!size) return failure("output file {} is absent (error {})", file.name, code::not_found);
    if (file.max_size.count > 0 && *size > file.max_size) {
        return failure("output file {} has {} bytes, more than the limit of {} (error {})",
                       file.name, size->count, file.max_size.count, code::file_too_big);
    }
    Result<> done = file.gzip_when_done ? gzip_in_place(path) : Result<>{};
    if (done) done = flush_to_disk(path);
    if (!done) return done;
    std::ifstream stream{path, std::ios::binary};
    file.md5 = md5_hex(stream);
    file.size = size_of_file(path).value_or(Bytes{});
    file.status = file_present;
    return {};
}

Result<> take_outputs(const DataDir& dir, Project& project, const Task& task) {
    collect_outputs(dir.slot(task.progress->slot), dir, project, task);
    for (const FileRef& ref : task.outputs) {
        File* const file = project.file(ref.file_name);
        const Path path = dir.project(project.url) / ref.file_name;
        if (file == nullptr || file->uploaded || (ref.optional && !path_exists(path))) continue;
        if (Result<> taken = take_output(path, *file); !taken) return taken;
    }
    return {};
}

void take_final_figures(const Path& slot, Task& task) {
    const Progress& progress = *task.progress;
    task.final_cpu_time = progress.current.cpu_time;
    task.final_elapsed = progress.current.elapsed;
    task.final_peak_memory = progress.peak_memory;
    task.final_peak_disk = std::max(progress.peak_disk, size_of_folder(slot));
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
                   std::optional<TaskFailure> failure) {
    std::optional<Path> slot;
    if (task.progress) {
        slot = context.dir.slot(task.progress->slot);
        take_final_figures(*slot, task);
        collect_trickle_up(context, project, task);
    }
    if (!failure) {
        // The app exited well, so the status stays 0, as stock reports it.
        const Result<> taken = take_outputs(context.dir, project, task);
        if (!taken) failure = TaskFailure{0, taken.error()};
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
    store.record(project, task);
    if (!failure) log_job(context, project, task);
    if (slot) clear_slot(*slot);
    context.changed();
}

std::optional<FinishNote> finish_note_in(const DataDir& dir, const Task& task) {
    const Result<std::string> text = read_file(dir.slot(task.progress->slot) / slot_file::finish);
    return text ? std::optional{read_finish_note(*text)} : std::nullopt;
}

void recover_slots(Context& context) {
    for (const Path& slot : entries_of(context.dir.slots())) {
        const std::optional<int> number = parse_integer(slot.filename().string());
        const std::optional<SlotRecord> record =
            read_slot_record(read_file(slot / slot_file::record).value_or(""));
        if (!number || !record) continue;
        Task* const owner = context.state.task(record->task);
        // The state file may still give the slot to the task that had it before.
        for (Project& project : context.state.projects) {
            for (Task& task : project.tasks) {
                if (&task != owner && task.progress && task.progress->slot == *number)
                    task.progress.reset();
            }
        }
        if (owner == nullptr || !owner->has_work_left()) continue;
        Progress& progress = owner->progress ? *owner->progress : owner->progress.emplace();
        progress.slot = *number;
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

void conclude_finished_tasks(Context& context, Store& store) {
    for (Project& project : context.state.projects) {
        for (Task& task : project.tasks) {
            const auto note = task.progress ? finish_note_in(context.dir, task) : std::nullopt;
            if (note && note->status == 0)
                conclude_task(context, store, project, task, std::nullopt);
        }
    }
}

}  // namespace divvy
