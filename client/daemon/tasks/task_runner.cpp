#include "daemon/tasks/task_runner.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "daemon/core/slot_files.h"
#include "daemon/core/trickles.h"
#include "plan/limits/suspend_reasons.h"
#include "state/lifecycle.h"

namespace divvy {
namespace {

constexpr Seconds sample_interval{1};
// Work done between a checkpoint and the quit that follows it is lost.
constexpr Seconds leaving_sample_interval{0.2};
constexpr Seconds inspection_interval{10};
// Beyond this the whole computer has stood still, as a paused virtual machine does.
constexpr Seconds longest_unwatched_time{60};

}  // namespace

std::vector<Run> TaskRunner::runs() const {
    std::vector<Run> runs = process_runs();
    std::ranges::move(slots_.runs(), std::back_inserter(runs));
    return runs;
}

std::vector<Run> TaskRunner::process_runs() const {
    std::vector<Run> runs;
    for (const auto& [id, task] : running_) runs.push_back(task->run());
    return runs;
}

std::vector<TaskTree> TaskRunner::trees() const {
    std::vector<TaskTree> trees;
    for (const auto& [id, task] : running_) trees.push_back(task->tree());
    return trees;
}

const RunningTask* TaskRunner::find(const TaskId& id) const {
    const auto found = running_.find(id);
    return found == running_.end() ? nullptr : found->second.get();
}

void TaskRunner::take_steps(const std::vector<Step>& steps, const Plan& plan) {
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
        enforcer_.hold_if_suspended(task.run());
        task.keep_to_cycle(enforcer_.status_of(placement).has_reported_in);
    }
    enforcer_.follow(plan);
    containers_.keep_up();
    if (!sample_timer_.is_set()) schedule_sample();
}

void TaskRunner::on_end(const TaskId& id, const AppEnd& end) {
    account();
    if (!store_.disk().is_sound() && store_.disk().is_full()) make_room();
    restore_points_.end(id);
    const std::unique_ptr<RunningTask> task = std::move(running_.extract(id).mapped());
    const Placement& placement = task->run().placement;
    // An app usually exits with an error before the watchdog sees that its device is lost.
    if (enforcer_.status_of(placement).lost_device)
        task->kill_for({Strike::lost_gpu, lost_gpu_phrase});
    enforcer_.release(placement);
    if (const std::optional<EndedTry> ended = task->settle(end)) failures_.check(*ended);
    if (store_.state().task(id)->is<task_state::Finishing>()) slots_.seal_outputs(id);
    last_end_at_ = steady_clock();
}

void TaskRunner::abort(const TaskId& id, const TaskFailure& failure) {
    const Task* const task = store_.state().task(id);
    if (task == nullptr) return;
    const task_event::Aborted event{failure, contents_of_slot(store_.dir(), *task)};
    running_.contains(id) ? running_.at(id)->send(event) : void(store_.send(id, event));
}

void TaskRunner::discard(const Project& project) {
    account();
    slots_.forget(project.url);
    for (const auto& [id, task] : running_) {
        if (id.project_url == project.url) task->abort_guest();
    }
    const Seconds deadline = steady_clock() + guest_grace;
    std::erase_if(running_, [&](const auto& entry) {
        if (entry.first.project_url != project.url) return false;
        restore_points_.end(entry.first);
        enforcer_.prepare_to_kill(entry.second->run().placement);
        entry.second->kill_now(deadline);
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
    if (task == nullptr || task->progress() == nullptr) return;
    if (const Result<> written = deliver_trickle_down(store_.dir(), *task, trickle); !written) {
        return log_.alert(project, written.error());
    }
    const auto running = running_.find(project.id_of(*task));
    if (running != running_.end()) running->second->announce_trickle_down();
}

void TaskRunner::account() {
    const Seconds time = std::min(steady_clock() - std::exchange(accounted_at_, steady_clock()),
                                  longest_unwatched_time);
    const std::vector<Run> all = process_runs();
    const Seconds half_life = inputs_.config.options.rec_half_life;
    decay_rec(store_.edit(Change::measurement), wall_clock(), half_life);
    std::vector<RunUse> uses;
    uses.reserve(all.size());
    for (const auto& [id, task] : running_)
        uses.push_back(task->gpu() ? account_for_gpu(*task, all, time) : RunUse{});
    const std::vector<Company> companies = companies_of(all, uses);
    for (std::size_t i = 0; const auto& [id, task] : running_) {
        task->send(
            task_event::Worked{&task->run(), inputs_.gpus, uses[i], companies[i], time, half_life});
        ++i;
    }
}

void TaskRunner::inspect() {
    inspected_at_ = steady_clock();
    const ProcessTable processes = ProcessTable::read();
    CpuUses cpu_uses;
    for (const auto& [id, task] : running_) {
        task->inspect(processes,
                      enforcer_.status_of(task->run().placement).executing_since.has_value());
        if (const std::optional<double> use = task->take_cpu_use(); use && task->gpu())
            cpu_uses.by_task[id] = *use;
    }
    store_.send(cpu_uses);
}

void TaskRunner::sample() {
    const std::vector<Run> before = process_runs();
    account();
    enforcer_.sample();
    watch_gpu_tasks();
    const bool is_network_suspended = !may_use_network(inputs_.world(store_.state()));
    bool is_due = !running_.empty() && steady_clock() - inspected_at_ >= inspection_interval;
    for (const auto& [id, task] : running_) {
        task->hear_app(early_uploads_, is_network_suspended);
        is_due = is_due || task->awaits_inspection();
    }
    if (is_due) inspect();
    const bool is_any_awake = std::ranges::any_of(
        before, [](const Run& run) { return run.phase != RunPhase::suspended; });
    if (is_any_awake && !store_.disk().is_sound() && store_.disk().is_full()) make_room();
    restore_points_.keep_up();
    if (process_runs() != before) on_change_();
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
