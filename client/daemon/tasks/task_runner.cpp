#include "daemon/tasks/task_runner.h"

#include <algorithm>
#include <numeric>

#include "daemon/core/clock.h"
#include "daemon/tasks/learning.h"
#include "daemon/tasks/task_end.h"
#include "daemon/tasks/trickles.h"
#include "state/gpu/gpu_history.h"
#include "state/rules/accounting.h"
#include "state/rules/estimates.h"
#include "view/gpu_text.h"

namespace divvy {
namespace {

constexpr Seconds sample_interval{1};
// Work done between a checkpoint and the quit that follows it is lost.
constexpr Seconds leaving_sample_interval{0.2};
constexpr Seconds inspection_interval{10};
constexpr Seconds start_retry{60};
// Beyond this the whole computer has stood still, as a paused virtual machine does.
constexpr Seconds longest_unwatched_time{60};

std::string place_phrase(const GpuAssignment& assignment, const Gpu& gpu) {
    return gpu.label() + ", " +
           (assignment.fallback == Fallback::none ? units_phrase(assignment.lane.units)
                                                  : fallback_phrase(assignment.fallback));
}

}  // namespace

void TaskRunner::finish_leftovers() {
    if (!context_.state.disk_fault.empty()) return;
    for (Project& project : context_.state.projects) {
        for (Task& task : project.tasks) {
            if (!task.progress || running_.contains(project.id_of(task)) ||
                slots_.works_on(project.id_of(task)))
                continue;
            const std::optional<FinishNote> note = finish_note_in(context_.dir, task);
            if (note && note->status == 0)
                slots_.finish(project, task, [](Project&, const Task&) {});
        }
    }
}

std::vector<Run> TaskRunner::runs() const {
    std::vector<Run> runs = process_runs();
    std::ranges::move(slots_.runs(), std::back_inserter(runs));
    return runs;
}

bool TaskRunner::works_for(const Project& project) const {
    return slots_.works_for(project.url) || std::ranges::any_of(running_, [&](const auto& entry) {
               return entry.first.project_url == project.url;
           });
}

std::vector<Run> TaskRunner::process_runs() const {
    std::vector<Run> runs;
    for (const auto& [id, task] : running_) runs.push_back(task->run());
    return runs;
}

const RunningTask* TaskRunner::find(const TaskId& id) const {
    const auto found = running_.find(id);
    return found == running_.end() ? nullptr : found->second.get();
}

void TaskRunner::apply(const std::vector<Step>& steps, const Plan& plan) {
    std::optional<ProcessTable> processes;
    for (const auto& [action, placement] : steps) {
        if (slots_.take_step({action, placement})) continue;
        if (action == Action::start) {
            start(placement);
            continue;
        }
        RunningTask& task = *running_.at(placement.task);
        const bool changes_cpus = task.run().placement.cpus != placement.cpus;
        task.place(placement);
        if (changes_cpus)
            task.keep_to_its_cpus(processes ? *processes : processes.emplace(ProcessTable::read()));
        if (action == Action::quit) task.quit(quit_grace);
        if (action == Action::suspend) task.suspend();
        if (action == Action::resume) task.resume();
        enforcer_.adjust(placement);
        task.keep_to_cycle(enforcer_.status_of(placement).has_reported_in);
    }
    enforcer_.follow(plan);
    if (!sample_timer_.is_set()) schedule_sample();
}

void TaskRunner::start(const Placement& placement) {
    const Project& project = *context_.state.project(placement.task.project_url);
    Result<SlotSetup> setup = slots_.set_up(project, *context_.state.task(placement.task));
    if (!setup) return put_off(placement, setup.error());
    if (setup->copies.empty()) return launch(placement, setup->program);
    slots_.copy_in(placement, setup->copies,
                   [this, program = setup->program](const Placement& now, const Result<>& copied) {
                       account();
                       copied ? launch(now, program) : put_off(now, copied.error());
                   });
}

// What goes wrong here is the computer's fault, such as a full disk, so the task is kept.
void TaskRunner::put_off(const Placement& placement, const std::string& cause) {
    if (!store_.disk().is_sound()) return;
    Task& task = *context_.state.task(placement.task);
    task.postponed_until = wall_clock() + start_retry;
    task.postponed_because = cause;
    context_.log.alert(*context_.state.project(placement.task.project_url),
                       fmt::format("Cannot start task {}: {}", task.name, cause));
    context_.changed();
}

void TaskRunner::launch(const Placement& placement, const Path& program) {
    Project& project = *context_.state.project(placement.task.project_url);
    Task& task = *project.task(placement.task.name);
    const bool resumes = task.progress->has_checkpoint();
    const Result<GpuGrant> grant = grant_for(placement);
    Result<StartedApp> app =
        grant ? start_app(context_, project, task, program, placement, *grant) : error_of(grant);
    if (!app) {
        enforcer_.release(placement);
        return put_off(placement, app.error());
    }
    running_[placement.task] = std::make_unique<RunningTask>(
        context_, store_, placement, *grant, std::move(*app),
        [this, id = placement.task](const AppEnd& end) { on_end(id, end); });
    running_.at(placement.task)->keep_to_cycle(false);
    if (!milestones_.first_start) milestones_.first_start = wall_clock();

    std::string line = fmt::format("{} task {}", resumes ? "Resuming" : "Starting", task.name);
    if (resumes)
        line += fmt::format(" from {:.0f}%", 100 * task.progress->checkpoint.fraction_done);
    if (placement.assignment) line += " on " + place_phrase(*placement.assignment, *grant->gpu);
    context_.log.info(project, line);
    store_.save_soon();
}

Result<GpuGrant> TaskRunner::grant_for(const Placement& placement) {
    if (!placement.assignment) return GpuGrant{};
    const Gpu& gpu = *gpu_with_id(context_.gpus, placement.assignment->gpu_id);
    std::vector<int> numbers;
    for (const std::string& id : placement.assignment->gpu_ids())
        numbers.push_back(gpu_with_id(context_.gpus, id)->number);
    return enforcer_.admit(placement, gpu).map([&](const Environment& environment) {
        return GpuGrant{&gpu, placement.assignment->usage_in_all(), environment, numbers};
    });
}

void TaskRunner::on_end(const TaskId& id, const AppEnd& end) {
    account();
    const std::unique_ptr<RunningTask> task = std::move(running_.extract(id).mapped());
    const Placement& placement = task->run().placement;
    // An app usually exits with an error before the watchdog sees that its device is lost.
    if (enforcer_.status_of(placement).lost_device && task->given_up_because().empty())
        task->give_up(lost_gpu);
    enforcer_.release(placement);
    const ExitOutcome outcome = task->settle(end);
    if (std::holds_alternative<Finished>(outcome)) {
        // The app's next task starts before these outputs are ready, and is to profit already.
        if (task->gpu()) failures_.note_success(placement, *task->gpu());
        slots_.finish(*context_.state.project(id.project_url), *context_.state.task(id),
                      [this, gpu = task->gpu()](Project& project, const Task& finished) {
                          learn_from_success(context_, store_, project, finished,
                                             gpu ? &*gpu : nullptr);
                          milestones_.has_finished_task = true;
                      });
    } else if (const auto* failure = std::get_if<TaskFailure>(&outcome)) {
        const bool may_be_the_gpu =
            task->gpu() && !task->gpu()->is_declared() && !task->is_aborted();
        may_be_the_gpu ? failures_.note_failure({placement, task->started_at(), *failure})
                       : fail(id, *failure);
    } else if (task->given_up_because() == lost_gpu) {
        failures_.note_failure(
            {.placement = placement, .started_at = task->started_at(), .has_lost_gpu = true});
    } else if (!task->given_up_because().empty()) {
        failures_.note_hang(placement, task->given_up_because());
    }
    last_end_at_ = steady_clock();
    context_.changed();
}

void TaskRunner::fail(const TaskId& id, const TaskFailure& failure) {
    conclude_task(context_, store_, *context_.state.project(id.project_url),
                  *context_.state.task(id), failure);
    milestones_.has_finished_task = true;
}

void TaskRunner::abort(const TaskId& id, const TaskFailure& failure) {
    Project& project = *context_.state.project(id.project_url);
    Task* const task = project.task(id.name);
    if (task == nullptr || task->ready_to_report || slots_.abort_afterwards(id, failure)) return;
    if (running_.contains(id)) {
        running_.at(id)->abort(failure);
        context_.changed();
    } else {
        conclude_task(context_, store_, project, *task, failure);
    }
}

void TaskRunner::discard(const Project& project) {
    account();
    slots_.forget(project.url);
    std::erase_if(running_, [&](const auto& entry) {
        if (entry.first.project_url != project.url) return false;
        enforcer_.prepare_to_kill(entry.second->run().placement);
        entry.second->kill_now();
        enforcer_.release(entry.second->run().placement);
        return true;
    });
    last_end_at_ = steady_clock();
}

void TaskRunner::follow_clock_jump(Seconds jump) {
    for (const auto& [id, task] : running_) {
        Placement placement = task->run().placement;
        placement.since += std::min(jump, Seconds{0});
        task->place(placement);
    }
}

void TaskRunner::quit_all(Seconds grace) {
    for (const Run& run : slots_.runs()) slots_.take_step({Action::quit, run.placement});
    for (const auto& [id, task] : running_) task->quit(grace);
}

void TaskRunner::kill_all() {
    for (const auto& [id, task] : running_) task->kill();
}

void TaskRunner::refresh_init_data(const std::string& project_url) {
    for (const auto& [id, task] : running_) {
        if (project_url.empty() || id.project_url == project_url) task->refresh_init_data();
    }
}

void TaskRunner::deliver(const Project& project, const Trickle& trickle) {
    const Task* const task = project.task(trickle.task_name);
    if (task == nullptr || !task->progress) return;
    if (const Result<> written = deliver_trickle_down(context_.dir, *task, trickle); !written) {
        return context_.log.alert(project, written.error());
    }
    const auto running = running_.find(project.id_of(*task));
    if (running != running_.end()) running->second->announce_trickle_down();
}

void TaskRunner::account() {
    const Seconds interval = std::min(steady_clock() - std::exchange(accounted_at_, steady_clock()),
                                      longest_unwatched_time);
    const std::vector<Run> all = process_runs();
    const Seconds half_life = context_.config.options.rec_half_life;
    decay_rec(context_.state, wall_clock(), half_life);
    for (const auto& [id, running] : running_) {
        const Run& run = running->run();
        if (run.phase == RunPhase::suspended) continue;
        Project& project = *context_.state.project(id.project_url);
        double weight = 1;
        if (const std::optional<Gpu>& gpu = running->gpu()) {
            GpuAssignment assignment = *run.placement.assignment;
            // Between a renderer's frames a task gets what is left, and not what was planned.
            const std::optional<Share> got =
                enforcer_.measured(gpu->id, assignment.lane.slice_owner);
            if (context_.desktop.has_renderer && got)
                assignment.time =
                    std::min(assignment.time,
                             *got / Share::ratio(assignment.lane.units.count, gpu->units()));
            const GpuPortion portion = portion_of(assignment, all, *gpu, enforcement_of(*running));
            record_gpu_work(project, assignment, context_.gpus, portion.of_gpu, interval,
                            half_life);
            ProjectUse use{project.url, project.display_name(), portion.of_gpu * interval};
            if (got && enforcement_of(*running).time_gate)
                use.busy = part_of_busy_time(got->fraction() * interval, run, all);
            for (const std::string& held : assignment.gpu_ids()) {
                if (const Gpu* const each = gpu_with_id(context_.gpus, held))
                    record_use(context_.state.gpu_history, *each, use, wall_clock());
            }
            weight = portion.of_usual;
        } else {
            weight = run.placement.duty.fraction();
            record_cpu_work(project, context_.state.host, run.placement.cpu_count,
                            weight * interval, half_life);
        }
        running->add_elapsed(weight * interval);
    }
}

void TaskRunner::inspect() {
    inspected_at_ = steady_clock();
    const ProcessTable processes = ProcessTable::read();
    std::map<std::pair<Project*, const AppVersion*>, std::vector<double>> cpu_uses;
    for (const auto& [id, task] : running_) {
        task->inspect(processes,
                      enforcer_.status_of(task->run().placement).executing_since.has_value());
        const std::optional<double> use = task->take_cpu_use();
        if (!use || !task->gpu()) continue;
        Project& project = *context_.state.project(id.project_url);
        cpu_uses[{&project, project.version_of(*project.task(id.name))}].push_back(*use);
    }
    for (const auto& [app, uses] : cpu_uses) {
        const double mean =
            std::reduce(uses.begin(), uses.end()) / static_cast<double>(uses.size());
        if (learn_cpu_use(app.first->stats_for(*app.second), mean)) context_.changed();
    }
}

void TaskRunner::sample() {
    account();
    enforcer_.sample();
    watch_gpu_tasks();
    for (const auto& [id, task] : running_) {
        task->hear_app();
        task->follow_uploads(early_uploads_);
    }
    if (!running_.empty() && steady_clock() - inspected_at_ >= inspection_interval) inspect();
    schedule_sample();
}

// Sampling goes on after the last task until the measured shares have fallen to zero.
void TaskRunner::schedule_sample() {
    if (running_.empty() && steady_clock() - last_end_at_ > ShareMeter::window + sample_interval)
        return;
    const bool any_leaving = std::ranges::any_of(
        running_, [](const auto& entry) { return entry.second->run().placement.leaving; });
    sample_timer_.after(any_leaving ? leaving_sample_interval : sample_interval,
                        [this] { sample(); });
}

}  // namespace divvy
