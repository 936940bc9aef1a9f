#include "daemon/tasks/slot_work.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "daemon/core/slot_files.h"
#include "model/base/boinc_codes.h"
#include "state/task_transitions.h"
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
    return {};
}

// An output that cannot be moved shows up as a missing one.
Result<std::vector<task_event::Output>> seal_all(const std::vector<FileMove>& moves,
                                                 std::vector<Output> outputs) {
    for (const FileMove& move : moves) move_file(move.from, move.to);
    std::vector<task_event::Output> files;
    for (Output& output : outputs) {
        if (output.is_optional && !path_exists(output.path) && !path_exists(output.unpacked))
            continue;
        if (const Result<> sealed = seal(output); !sealed) return error_of(sealed);
        files.push_back({output.file.name, output.file.size, output.file.md5});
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

void SlotWork::copy_in(const Placement& placement, std::vector<FileMove> copies,
                       std::function<void(const Run&, const Result<>&)> then) {
    const int slot = store_.state().task(placement.task)->progress()->slot;
    const auto job = jobs_.insert(jobs_.end(), {placement.task, slot, Run{placement}});
    loop_.in_background([copies = std::move(copies)] { return copy_all(copies); },
                        [this, job, then = std::move(then)](const Result<>& copied) {
                            if (const std::optional<SlotJob> done = end(job))
                                then(*done->run, copied);
                        });
}

void SlotWork::seal_outputs(const TaskId& id) {
    const DataDir& dir = store_.dir();
    const Project& project = *store_.state().project(id.project_url);
    const Task& task = *project.task(id.name);
    const int slot = task.progress()->slot;
    std::vector<Output> outputs;
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file == nullptr || file->is<file_state::Uploaded>()) continue;
        outputs.push_back(
            {*file, dir.project(project.url) / file->name,
             dir.slot(slot) / fmt::format("{}{}", slot_file::unpacked, &ref - task.outputs.data()),
             ref.optional});
    }
    const auto moves = outputs_in(dir.slot(slot), dir, project, task);
    const auto job = jobs_.insert(jobs_.end(), {id, slot});
    loop_.in_background(
        [moves, outputs] { return seal_all(moves, outputs); },
        [this, job, id](const Result<std::vector<task_event::Output>>& sealed) {
            if (!end(job)) return;
            store_.send(id, task_event::OutputsSealed{
                                sealed, contents_of_slot(store_.dir(), *store_.state().task(id)),
                                inputs_.gpus, !store_.disk().is_sound()});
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
    const auto job = std::ranges::find(jobs_, step.placement.task, &SlotJob::task);
    if (job == jobs_.end() || !job->run) return false;
    job->run = {step.placement,
                step.action == Action::adjust ? RunPhase::running : RunPhase::stopping};
    return true;
}

void SlotWork::forget(const std::string& project_url) {
    for (SlotJob& job : jobs_) {
        if (job.task.project_url == project_url) job = {.slot = job.slot};
    }
}

Result<int> SlotWork::slot_for(const Task& wanting) const {
    if (const Progress* own = wanting.progress()) return own->slot;
    std::set<int> taken;
    for (const SlotJob& job : jobs_) taken.insert(job.slot);
    for (const Project& project : store_.state().projects) {
        for (const Task& task : project.tasks) {
            if (task.progress() != nullptr) taken.insert(task.progress()->slot);
        }
    }
    constexpr int most_unusable = 100;
    for (int slot = 0; slot <= std::ssize(taken) + most_unusable; ++slot) {
        if (!taken.contains(slot) && clear_slot(store_.dir().slot(slot))) return slot;
    }
    return failure("cannot make an empty folder in {}", store_.dir().slots().string());
}

std::optional<SlotWork::SlotJob> SlotWork::end(SlotJobs::iterator job) {
    const SlotJob done = std::move(*job);
    jobs_.erase(job);
    if (done.task != TaskId{}) return done;
    clear_slot(store_.dir().slot(done.slot));
    return std::nullopt;
}

}  // namespace divvy
