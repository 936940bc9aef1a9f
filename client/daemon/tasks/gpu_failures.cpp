#include "daemon/tasks/gpu_failures.h"

#include <algorithm>

#include "daemon/tasks/task_start.h"
#include "host/app/slot.h"
#include "model/base/boinc_codes.h"

namespace divvy {
namespace {

// Within this time the other tasks on a GPU that was reset have noticed it.
constexpr Seconds time_to_notice{2};
// A process may be stuck in its driver, and not end when it is killed.
constexpr Seconds longest_incident{15};
// For so long after a hang or a loss, an app's plain failure is put down to that.
constexpr Seconds aftermath{30};
constexpr Bytes stderr_of_failed_try{16L * 1024};

std::string fallback_notice(const AppVersion& version, const Gpu& gpu, Fallback fallback) {
    const std::string app = fmt::format("Version {}.{:02} of the app {}", version.version_num / 100,
                                        version.version_num % 100, version.app_name);
    if (fallback == Fallback::none)
        return fmt::format("{} works with the usual enforcement on {} again.", app, gpu.label());
    return fmt::format(
        "{} failed on {}, and finished {}. With this driver its tasks now run that way{}. Divvy "
        "tests this again each week.",
        app, gpu.label(), fallback_phrase(fallback),
        fallback == Fallback::no_gate ? ", limited by suspend_cycle and not watched for hangs"
                                      : "");
}

}  // namespace

void GpuFailures::note_hang(const Placement& placement, const std::string& cause) {
    const Gpu* const gpu = gpu_with_id(context_.gpus, placement.assignment->gpu_id);
    if (gpu == nullptr) return rewind(placement.task);
    strike(placement, *gpu, Strike::hang, cause);
    watchdog_.probe(gpu->id);
    store_.save_retries();
}

void GpuFailures::note_failure(const Ending& ending) {
    const std::string& gpu_id = ending.placement.assignment->gpu_id;
    Task& task = *context_.state.task(ending.placement.task);
    task.postponed_until = never;
    task.postponed_because = "it has failed, and its GPU is being checked";
    context_.state.failures_in_check[ending.placement.task] = gpu_id;
    if (ending.has_lost_gpu) context_.state.recovering_gpus.insert(gpu_id);
    // The next client must not take this try for a finished one.
    remove_path(context_.dir.slot(task.progress->slot) / slot_file::finish);

    Incident& incident = incidents_.try_emplace(gpu_id, context_.loop).first->second;
    incident.endings.push_back(ending);
    const bool has_neighbours = std::ranges::any_of(runner_.runs(), [&](const Run& run) {
        return run.placement.assignment && run.placement.assignment->is_on(gpu_id);
    });
    if (!has_neighbours || !incident.timer.is_set()) {
        incident.timer.after(has_neighbours ? time_to_notice : Seconds{0},
                             [this, gpu_id] { close_incident(gpu_id); });
    }
}

// A card that has dropped off the bus would otherwise fail the whole queue within minutes.
void GpuFailures::close_incident(const std::string& gpu_id) {
    Incident& incident = incidents_.at(gpu_id);
    const bool is_one_ending = std::ranges::any_of(runner_.runs(), [&](const Run& run) {
        return run.placement.assignment && run.placement.assignment->gpu_id == gpu_id &&
               enforcer_.status_of(run.placement).lost_device;
    });
    if (is_one_ending && steady_clock() - incident.began_at < longest_incident)
        return incident.timer.after(time_to_notice, [this, gpu_id] { close_incident(gpu_id); });
    devices_.look([this, gpu_id, endings = incident.endings] { judge(gpu_id, endings); });
    incidents_.erase(gpu_id);
}

void GpuFailures::judge(const std::string& gpu_id, std::vector<Ending> endings) {
    const bool was_lost = std::ranges::any_of(endings, &Ending::has_lost_gpu);
    const Gpu* const gpu = gpu_with_id(context_.gpus, gpu_id);
    std::vector<Ending> open;
    for (Ending& ending : endings) {
        const TaskId& id = ending.placement.task;
        context_.state.failures_in_check.erase(id);
        // Meanwhile it may have been aborted, or its project reset.
        Task* const task = context_.state.task(id);
        if (task == nullptr || task->postponed_until != never || !task->progress) continue;
        task->postponed_until = {};
        if (gpu == nullptr) {
            rewind(id);
        } else if (is_aftermath(ending)) {
            context_.log.info(*context_.state.project(id.project_url),
                              fmt::format("Task {} lost {} too, and restarts from its checkpoint",
                                          id.name, gpu->label()));
            rewind(id);
        } else {
            open.push_back(std::move(ending));
        }
    }
    if (std::ranges::none_of(open, &Ending::has_lost_gpu)) {
        for (const Ending& ending : open) retry_or_fail(ending, *gpu);
    } else if (endings.size() == 1) {
        strike(open.front().placement, *gpu, Strike::lost_gpu, lost_gpu);
    } else {
        judge_shared_loss(open, *gpu);
    }
    if (was_lost) watchdog_.probe(gpu_id);
    store_.save_retries();
}

// One reset takes the device from every task that is on it, and so may the killing of a hung task.
bool GpuFailures::is_aftermath(const Ending& ending) const {
    const auto struck = struck_at_.find(ending.placement.assignment->gpu_id);
    return struck != struck_at_.end() && ending.started_at < struck->second &&
           (ending.has_lost_gpu || steady_clock() - struck->second < aftermath);
}

void GpuFailures::judge_shared_loss(const std::vector<Ending>& endings, const Gpu& gpu) {
    std::vector<TaskId> tasks;
    tasks.reserve(endings.size());
    for (const Ending& ending : endings) tasks.push_back(ending.placement.task);
    const std::optional<TaskId> suspect = note_shared_loss(context_.state, tasks);
    watchdog_.note_shared_loss(gpu);
    struck_at_[gpu.id] = steady_clock();
    for (const TaskId& id : tasks) {
        context_.log.alert(
            *context_.state.project(id.project_url),
            fmt::format("Task {} was stopped on {}: {}, by several tasks at once. It restarts from "
                        "its checkpoint{}.",
                        id.name, gpu.label(), lost_gpu,
                        id == suspect ? ", and runs alone to show whether it is the cause" : ""));
        rewind(id);
    }
}

void GpuFailures::strike(const Placement& placement, const Gpu& gpu, Strike kind,
                         const std::string& cause) {
    const TaskId& id = placement.task;
    const bool fails = strike_task(context_.state, id, *placement.assignment, gpu, kind);
    const std::string for_its_app = watchdog_.strike(placement, kind);
    struck_at_[gpu.id] = steady_clock();
    context_.log.alert(
        *context_.state.project(id.project_url),
        fmt::format("Task {} was stopped on {}: {}. {}{}", id.name, gpu.label(), cause,
                    fails ? "That has happened before, so it is reported as failed."
                          : "It restarts from its checkpoint.",
                    for_its_app));
    if (!fails) return rewind(id);
    runner_.fail(id, {code::aborted_by_client,
                      fmt::format("{}, and an earlier try had hung or lost the GPU too", cause)});
}

void GpuFailures::retry_or_fail(const Ending& ending, const Gpu& gpu) {
    const TaskId& id = ending.placement.task;
    const std::optional<NextTry> next =
        note_failed_try(context_.state, {id, *ending.placement.assignment, ending.failure}, gpu,
                        context_.config.policy, wall_clock());
    if (!next) return runner_.fail(id, ending.failure);
    context_.log.info(
        *context_.state.project(id.project_url),
        fmt::format("Task {} ended on {}: {}. It is tried again {}, from {}.", id.name, gpu.label(),
                    ending.failure.message, fallback_phrase(next->fallback),
                    next->starts_afresh ? "the start" : "its checkpoint"));
    // If the client dies before the slot is ready, the next one at least does not repeat this try.
    store_.save_retries();
    prepare_slot(ending, *next);
}

// The task keeps its slot and its GPU, and its stderr tells the project of every try.
void GpuFailures::prepare_slot(const Ending& ending, const NextTry& next) {
    const Project& project = *context_.state.project(ending.placement.task.project_url);
    Task& task = *context_.state.task(ending.placement.task);
    Progress& progress = *task.progress;
    const Path slot = context_.dir.slot(progress.slot);
    const std::string note = fmt::format("\nDivvy: {}. The next try runs {}.\n",
                                         ending.failure.message, fallback_phrase(next.fallback));
    progress.early_exits = 0;
    progress.current = progress.checkpoint;
    if (!next.starts_afresh) return void(append_to_file(slot / slot_file::errors, note));

    const std::string errors = read_tail(slot / slot_file::errors, stderr_of_failed_try);
    for (const FileRef& ref : task.outputs)
        remove_path(context_.dir.project(project.url) / ref.file_name);
    clear_slot(slot);
    progress = {.slot = progress.slot, .gpu_ids = progress.gpu_ids};
    write_file(slot / slot_file::errors, errors + note);
    write_slot_record(context_, project, task);
    store_.save_or_pause();
}

void GpuFailures::rewind(const TaskId& id) {
    Progress& progress = *context_.state.task(id)->progress;
    progress.current = progress.checkpoint;
}

void GpuFailures::note_success(const Placement& placement, const Gpu& gpu) {
    watchdog_.note_success(placement);
    const Project& project = *context_.state.project(placement.task.project_url);
    if (const std::optional<Fallback> learned = note_finished_try(
            context_.state, placement.task, *placement.assignment, gpu, wall_clock())) {
        const AppVersion& version = *project.version_of(*project.task(placement.task.name));
        context_.log.alert(project, fallback_notice(version, gpu, *learned));
    }
    store_.save_retries();
}

}  // namespace divvy
