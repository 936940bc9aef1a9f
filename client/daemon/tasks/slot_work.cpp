#include "daemon/tasks/slot_work.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "daemon/tasks/task_end.h"
#include "model/base/boinc_codes.h"
#include "wire/records/crypto.h"

namespace divvy {
namespace {

struct Output {
    File file;
    Path path;
    Path unpacked;
    bool is_optional = false;
};

// It may be begun again after any step, and never packs a file twice.
Result<> seal(Output& output) {
    auto& [file, path, unpacked, is_optional] = output;
    const bool is_set_aside = path_exists(unpacked);
    const std::optional<Bytes> size = size_of_file(is_set_aside ? unpacked : path);
    if (!size) return failure("output file {} is absent (error {})", file.name, code::not_found);
    if (file.max_size.count > 0 && *size > file.max_size) {
        return failure("output file {} has {} bytes, more than the limit of {} (error {})",
                       file.name, size->count, file.max_size.count, code::file_too_big);
    }
    Result<> done = file.gzip_when_done && !is_set_aside ? move_file(path, unpacked) : Result<>{};
    if (done && file.gzip_when_done) done = gzip(unpacked, path);
    if (done) done = flush_to_disk(path);
    if (!done) return done;
    std::ifstream stream{path, std::ios::binary};
    file.md5 = md5_hex(stream);
    file.size = size_of_file(path).value_or(Bytes{});
    file.status = file_present;
    return {};
}

// An output that cannot be moved shows up as a missing one.
Result<std::vector<File>> seal_all(const std::vector<FileMove>& moves,
                                   std::vector<Output> outputs) {
    for (const FileMove& move : moves) move_file(move.from, move.to);
    std::vector<File> files;
    for (Output& output : outputs) {
        if (output.is_optional && !path_exists(output.path) && !path_exists(output.unpacked))
            continue;
        if (const Result<> sealed = seal(output); !sealed) return error_of(sealed);
        files.push_back(std::move(output.file));
    }
    return files;
}

Result<> copy_all(const std::vector<FileMove>& copies) {
    for (const FileMove& copy : copies) {
        if (Result<> copied = copy_whole(copy.from, copy.to); !copied) return copied;
    }
    return {};
}

}  // namespace

Result<SlotSetup> SlotWork::set_up(const Project& project, Task& task) {
    if (!task.progress) {
        const Result<int> slot = free_slot();
        if (!slot) return error_of(slot);
        task.progress = Progress{.slot = *slot};
    }
    return set_up_slot(context_.dir.slot(task.progress->slot), context_.dir, project, task);
}

void SlotWork::copy_in(const Placement& placement, std::vector<FileMove> copies,
                       std::function<void(const Placement&, const Result<>&)> then) {
    const int slot = context_.state.task(placement.task)->progress->slot;
    const auto job = jobs_.insert(jobs_.end(), {placement.task, slot, Run{placement}});
    context_.loop.in_background([copies = std::move(copies)] { return copy_all(copies); },
                                [this, job, then = std::move(then)](const Result<>& copied) {
                                    const std::optional<SlotJob> done = end(job);
                                    if (done && done->run->phase == RunPhase::running) {
                                        then(done->run->placement, copied);
                                    }
                                });
}

void SlotWork::finish(const Project& project, Task& task,
                      std::function<void(Project&, const Task&)> on_success) {
    task.postponed_until = never;
    task.postponed_because = "its output is being prepared for upload";
    const int slot = task.progress->slot;
    std::vector<Output> outputs;
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file == nullptr || file->uploaded) continue;
        outputs.push_back({*file, context_.dir.project(project.url) / file->name,
                           context_.dir.slot(slot) /
                               fmt::format("{}{}", slot_file::unpacked, &ref - task.outputs.data()),
                           ref.optional});
    }
    const auto moves = outputs_in(context_.dir.slot(slot), context_.dir, project, task);
    const auto job = jobs_.insert(jobs_.end(), {project.id_of(task), slot});
    context_.loop.in_background(
        [moves, outputs] { return seal_all(moves, outputs); },
        [this, job, on_success = std::move(on_success)](const Result<std::vector<File>>& files) {
            const std::optional<SlotJob> done = end(job);
            // On a faulty disk the slot is left as it is, to be finished later.
            if (!done || !store_.disk().is_sound()) return;
            Project& owner = *context_.state.project(done->task.project_url);
            Task& finished = *owner.task(done->task.name);
            // The app exited well, so the status stays 0, as stock reports it.
            if (!files)
                return conclude_task(context_, store_, owner, finished,
                                     TaskFailure{0, files.error()});
            for (const File& file : *files) owner.files.insert_or_assign(file.name, file);
            conclude_task(context_, store_, owner, finished, std::nullopt);
            on_success(owner, finished);
        });
}

std::vector<Run> SlotWork::runs() const {
    std::vector<Run> runs;
    for (const SlotJob& job : jobs_) {
        if (job.run) runs.push_back(*job.run);
    }
    return runs;
}

bool SlotWork::take_step(const Step& step) {
    const auto job = job_of(step.placement.task);
    if (job == jobs_.end()) return false;
    job->run = {step.placement,
                step.action == Action::adjust ? RunPhase::running : RunPhase::stopping};
    return true;
}

bool SlotWork::abort_afterwards(const TaskId& id, const TaskFailure& failure) {
    const auto job = job_of(id);
    if (job != jobs_.end()) job->aborted = failure;
    return job != jobs_.end();
}

bool SlotWork::works_on(const TaskId& id) const {
    return std::ranges::find(jobs_, id, &SlotJob::task) != jobs_.end();
}

bool SlotWork::works_for(const std::string& project_url) const {
    return std::ranges::any_of(
        jobs_, [&](const SlotJob& job) { return job.task.project_url == project_url; });
}

void SlotWork::forget(const std::string& project_url) {
    for (SlotJob& job : jobs_) {
        if (job.task.project_url == project_url) job = {.slot = job.slot};
    }
}

Result<int> SlotWork::free_slot() const {
    std::set<int> taken;
    for (const SlotJob& job : jobs_) taken.insert(job.slot);
    for (const Project& project : context_.state.projects) {
        for (const Task& task : project.tasks) {
            if (task.progress) taken.insert(task.progress->slot);
        }
    }
    constexpr int most_unusable = 100;
    for (int slot = 0; slot <= std::ssize(taken) + most_unusable; ++slot) {
        if (!taken.contains(slot) && clear_slot(context_.dir.slot(slot))) return slot;
    }
    return failure("cannot make an empty folder in {}", context_.dir.slots().string());
}

SlotWork::SlotJobs::iterator SlotWork::job_of(const TaskId& id) {
    return std::ranges::find(jobs_, id, &SlotJob::task);
}

std::optional<SlotWork::SlotJob> SlotWork::end(SlotJobs::iterator job) {
    SlotJob done = std::move(*job);
    jobs_.erase(job);
    context_.changed();
    if (done.task == TaskId{}) {
        clear_slot(context_.dir.slot(done.slot));
        return std::nullopt;
    }
    Project& project = *context_.state.project(done.task.project_url);
    Task& task = *project.task(done.task.name);
    task.postponed_until = {};
    if (!done.aborted) return done;
    conclude_task(context_, store_, project, task, done.aborted);
    return std::nullopt;
}

}  // namespace divvy
