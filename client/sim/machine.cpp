#include "sim/machine.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>

#include "plan/gpu/cards.h"
#include "state/gpu_check.h"
#include "state/lifecycle.h"
#include "state/rules/accounting.h"
#include "state/rules/estimates.h"
#include "state/video_memory.h"

namespace divvy {
namespace {

constexpr Seconds time_to_stop{1};
constexpr Seconds time_to_fail{5};
// More than the rounding of a moment on the wall clock.
constexpr Seconds instant{1e-4};

// Two numbers from 0 to 1 that are the same for a task on every start and in every simulation.
std::array<double, 2> luck_of(const std::string& name) {
    std::array<std::uint32_t, 2> bits{};
    std::seed_seq{name.begin(), name.end()}.generate(bits.begin(), bits.end());
    return {std::ldexp(bits[0], -32), std::ldexp(bits[1], -32)};
}

// Slices of different owners take slots of time in turn.
bool share_units(const GpuAssignment& a, const GpuAssignment& b) {
    if (!a.other_gpu_ids.empty() || !b.other_gpu_ids.empty()) {
        return std::ranges::any_of(a.gpu_ids(), [&](const std::string& id) { return b.is_on(id); });
    }
    return a.lane.units.overlaps(b.lane.units) && a.gpu_id == b.gpu_id &&
           a.lane.slice_owner == b.lane.slice_owner;
}

// Of the whole task, in a second.
double pace_of(const Process& process) {
    return process.speed / (process.is_mixed ? process.mixed_runtime : process.runtime).count();
}

Seconds time_left(const Process& process) {
    return Seconds{(1 - process.task->progress()->current.fraction_done) / pace_of(process)};
}

}  // namespace

bool Machine::take_steps(const std::vector<Step>& steps, Time now) {
    bool has_learned = false;
    for (const auto& [action, placement] : steps) {
        if (action == Action::start) {
            start(placement, now);
            has_learned |= placement.assignment && measure(processes_.back(), placement, now);
            continue;
        }
        const std::size_t index =
            std::ranges::find(runs_, placement.task,
                              [](const Run& run) -> const TaskId& { return run.placement.task; }) -
            runs_.begin();
        if (action == Action::quit) stop(index, RunPhase::stopping, now);
        if (action == Action::suspend) stop(index, RunPhase::suspended, now);
        if (action == Action::resume) {
            runs_[index].phase = RunPhase::running;
            processes_[index].since = now;
        }
        runs_[index].placement = placement;
    }
    share_out();
    return has_learned;
}

// Says whether that taught the client something.
bool Machine::measure(const Process& process, const Placement& placement, Time now) {
    const auto teaches = [&](const auto& event) {
        return apply(sim_.state, event, now).replan == When::now;
    };
    const std::optional<double> cpus = process.sim_app->cpu_use;
    bool has_learned = cpus && teaches(CpuUses{{{placement.task, *cpus}}});
    for (const std::string& id : placement.assignment->gpu_ids()) {
        if (sim_.measures_gpu_memory)
            has_learned |= teaches(VideoMemorySeen{placement.task, id, gpu_memory_of(process)});
    }
    return has_learned;
}

Bytes Machine::gpu_memory_of(const Process& process) const {
    const Project& project = sim_.state.projects[process.sim_app->project];
    return process.sim_app->gpu_memory.value_or(project.version_of(*process.task)->gpu_memory);
}

void Machine::start(const Placement& placement, Time now) {
    const Project& project = *sim_.state.project(placement.task.project_url);
    const Task& task = *project.task(placement.task.name);
    const SimApp& sim_app = *sim_.sim_app_of(project, task);

    Process process{.sim_app = &sim_app, .task = &task, .since = now};
    const auto [for_size, for_mixing] = luck_of(task.name);
    double size = std::max(1e-3, task.demand.operations / sim_app.operations *
                                     (1 + sim_app.spread * (2 * for_size - 1)));
    runs_.push_back({placement});
    if (placement.assignment) {
        process.gpu = gpu_with_id(sim_.gpus, placement.assignment->gpu_id);
        size *= slowness_of(*process.gpu, sim_.gpus, sim_app.needs_fp64);
    }
    process.runtime = process.mixed_runtime = size * sim_app.runtime;
    if (sim_app.least_mixed && sim_app.most_mixed) {
        process.mixed_runtime = size * (*sim_app.least_mixed +
                                        for_mixing * (*sim_app.most_mixed - *sim_app.least_mixed));
    }
    processes_.push_back(process);
    send(runs_.size() - 1, task_event::Scheduled{}, now);
    send(runs_.size() - 1, task_event::Launched{placement.assignment}, now);
    // Its limits are not simulated, so it is measured as if it had finished.
    send(runs_.size() - 1, task_event::Measured{.memory = sim_app.memory, .has_finish_file = true},
         now);
    processes_.back().is_doomed =
        placement.assignment && ((sim_app.needs_fp64 && process.gpu->has_fp64() == false) ||
                                 is_out_of_memory(*placement.assignment));
}

bool Machine::is_out_of_memory(const GpuAssignment& assignment) const {
    Bytes taken;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        if (processes_[i].gpu == nullptr ||
            !runs_[i].placement.assignment->is_on(assignment.gpu_id))
            continue;
        taken += gpu_memory_of(processes_[i]);
    }
    return taken > gpu_with_id(sim_.gpus, assignment.gpu_id)->device.memory.value_or(taken);
}

void Machine::stop(std::size_t index, RunPhase phase, Time now) {
    record(index, phase == RunPhase::suspended ? "suspended" : "stopped", now);
    runs_[index].phase = phase;
    processes_[index].since = now;
}

void Machine::switch_off(Time now) {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        record(i, "stopped", now);
        quit(i, now);
    }
    runs_.clear();
    processes_.clear();
}

void Machine::close_records(Time now) {
    for (std::size_t i = 0; i < runs_.size(); ++i) record(i, "running", now);
}

void Machine::find_tasks() {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        processes_[i].task =
            sim_.state.projects[processes_[i].sim_app->project].task(runs_[i].placement.task.name);
    }
}

void Machine::share_out() {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        const Placement& placement = runs_[i].placement;
        Process& process = processes_[i];
        const Project& project = sim_.state.projects[process.sim_app->project];
        if (process.gpu == nullptr) {
            process.speed =
                placement.is_squeezed
                    ? placement.cpu_count /
                          project.app_config.usage_of(*project.version_of(*process.task)).cpus
                    : 1;
            process.speed *= placement.duty.fraction();
            continue;
        }
        share_out_lane(i);
        process.is_mixed = false;
        for (std::size_t j = 0; j < runs_.size() && !process.is_mixed; ++j) {
            const SimApp& other = *processes_[j].sim_app;
            process.is_mixed = processes_[j].gpu != nullptr &&
                               (other.project != process.sim_app->project ||
                                other.build.app_name != process.sim_app->build.app_name) &&
                               share_units(*placement.assignment, *runs_[j].placement.assignment);
        }
    }
}

// The apps in a lane are slowed alike, until together they keep it no more than busy.
void Machine::share_out_lane(std::size_t index) {
    const GpuAssignment& assignment = *runs_[index].placement.assignment;
    Process& process = processes_[index];
    std::map<const SimApp*, int> counts;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        const std::optional<GpuAssignment>& other = runs_[i].placement.assignment;
        const bool computes = i == index || runs_[i].phase != RunPhase::suspended;
        if (computes && other && other->gpu_id == assignment.gpu_id &&
            other->lane == assignment.lane)
            ++counts[processes_[i].sim_app];
    }
    double wanted = 0;
    for (const auto& [app, count] : counts) wanted += load_of(app->load, count).busy;

    const SimApp& sim_app = *process.sim_app;
    const int count = counts.at(&sim_app);
    const BatchLoad load = load_of(sim_app.load, count);
    process.portion = portion_of(assignment, runs_, *process.gpu, {.time_gate = true});
    process.portion.of_usual = std::min(1.0, process.portion.of_lane / wanted);
    process.busy = process.portion.of_usual * load.busy / count;
    process.speed = process.portion.of_usual * (load.work / count) /
                    (load_of(sim_app.load, sim_app.usual_count).work / sim_app.usual_count);
}

// An app checkpoints no sooner than the user allows.
Seconds Machine::checkpoint_interval(const Process& process) const {
    const Seconds own = process.sim_app->checkpoint_interval.value_or(Seconds{1});
    return own > Seconds{0} ? std::max(own, sim_.preferences.checkpoint_interval)
                            : never.time_since_epoch();
}

Time Machine::next_change(Time now) const {
    Time next = never;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        const Process& process = processes_[i];
        if (runs_[i].phase == RunPhase::stopping)
            next = std::min(next, process.since + time_to_stop);
        if (runs_[i].phase != RunPhase::running) continue;
        next = std::min(
            next, process.is_doomed ? process.since + time_to_fail : now + time_left(process));
        if (runs_[i].placement.leaving)
            next = std::min(next, now + checkpoint_interval(process) - process.unsaved);
    }
    return next;
}

void Machine::pass(Time from, Time to) {
    decay_rec(sim_.state, to, sim_.config.options.rec_half_life);
    std::vector<RunUse> uses;
    uses.reserve(processes_.size());
    for (const Process& process : processes_) {
        uses.push_back(process.gpu == nullptr
                           ? RunUse{}
                           : RunUse{process.portion, process.busy * (to - from)});
    }
    const std::vector<Company> companies = companies_of(runs_, uses);
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        send(i,
             task_event::Worked{&runs_[i], sim_.gpus, uses[i], companies[i], to - from,
                                sim_.config.options.rec_half_life},
             to);
        if (runs_[i].phase == RunPhase::running) compute(i, to - from, to);
    }
    for (std::size_t i = runs_.size(); i-- > 0;) {
        if (!ends(i, to)) continue;
        runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(i));
        processes_.erase(processes_.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void Machine::send(std::size_t index, const TaskEvent& event, Time now) {
    apply(sim_.state, runs_[index].placement.task, event, now);
}

// An app tells of a checkpoint by its CPU time then, for which its time of computing stands here.
void Machine::compute(std::size_t index, Seconds time, Time now) {
    Process& process = processes_[index];
    process.unsaved += time;
    if (process.is_doomed) return;
    const Effort effort = process.task->progress()->current;
    const auto status_after = [&](Seconds more) {
        return AppStatus{.cpu_time = effort.cpu_time + more,
                         .fraction_done = effort.fraction_done + pace_of(process) * more.count()};
    };
    const Seconds interval = checkpoint_interval(process);
    if (process.unsaved + instant >= interval) {
        process.unsaved -= interval * std::floor((process.unsaved + instant) / interval);
        if (process.unsaved < instant) process.unsaved = {};
        AppStatus status = status_after(time - process.unsaved);
        status.checkpoint_cpu_time = status.cpu_time;
        send(index, task_event::StatusReceived{status}, now);
    }
    send(index, task_event::StatusReceived{status_after(time)}, now);
}

void Machine::exit(std::size_t index, const ExitFacts& facts, Time now) {
    const Process& process = processes_[index];
    const Project& project = sim_.state.projects[process.sim_app->project];
    const World world{sim_.state, sim_.config, sim_.preferences, sim_.gpus, {}, now};
    const bool has_fp64_card =
        process.is_doomed && has_fp64_card_for(project, *project.version_of(*process.task), world);
    send(index,
         task_event::Exited{.facts = facts,
                            .gpu = process.gpu,
                            .assignment = runs_[index].placement.assignment,
                            .has_fp64_card = has_fp64_card},
         now);
}

bool Machine::ends(std::size_t index, Time now) {
    Process& process = processes_[index];
    if (runs_[index].phase == RunPhase::suspended) return false;
    if (runs_[index].phase == RunPhase::stopping) {
        if (now + instant < process.since + time_to_stop) return false;
        quit(index, now);
    } else if (process.is_doomed) {
        if (now + instant < process.since + time_to_fail) return false;
        fail(index, now);
    } else if (time_left(process) < instant) {
        finish(index, now);
    } else {
        if (runs_[index].placement.leaving && process.unsaved == Seconds{0} &&
            process.since < now) {
            stop(index, RunPhase::stopping, now);
        }
        return false;
    }
    return true;
}

void Machine::finish(std::size_t index, Time now) {
    record(index, "finished", now);
    const Process& process = processes_[index];
    const SimApp& sim_app = *process.sim_app;
    const Project& project = sim_.state.projects[sim_app.project];
    const Task& task = *process.task;
    exit(index, {.finish_status = 0}, now);
    send(index,
         task_event::OutputsSealed{.outputs = std::vector<task_event::Output>{}, .gpus = sim_.gpus},
         now);

    ProjectOutcome& outcome = report_.projects[sim_app.project];
    ++outcome.finished;
    if (task.deadline != Time{} && now > task.deadline) return;
    // Where nothing else is known, a task earns what its device could do at its peak meanwhile.
    const AppVersion& version = *project.version_of(task);
    const double flops = process.gpu == nullptr
                             ? sim_.state.host.cpu_flops * version.cpus
                             : process.gpu->peak_flops() * version.gpu->count.fraction();
    outcome.credit += sim_app.credit.value_or(credit_for(flops * process.runtime.count()));
}

void Machine::fail(std::size_t index, Time now) {
    const Process& process = processes_[index];
    const Placement& placement = runs_[index].placement;
    exit(index, {.exit_code = 1}, now);
    const bool is_moved = process.task->is<task_state::Ready>();
    apply(sim_.state,
          GpuCheck{{{placement.task, *placement.assignment, process.since}},
                   process.gpu,
                   sim_.config.policy},
          now);
    record(index, is_moved ? "moved" : "failed", now);
    if (!process.task->has_work_left()) ++report_.projects[process.sim_app->project].failed;
}

void Machine::quit(std::size_t index, Time now) {
    report_.projects[processes_[index].sim_app->project].lost += processes_[index].unsaved;
    exit(index, {.told_to_quit = true}, now);
}

void Machine::record(std::size_t index, const char* outcome, Time now) {
    if (runs_[index].phase != RunPhase::running) return;
    const Placement& placement = runs_[index].placement;
    report_.runs.push_back(
        {.task = placement.task.name,
         .app = static_cast<int>(processes_[index].sim_app - sim_.sim_apps.data()),
         .gpu_ids =
             placement.assignment ? placement.assignment->gpu_ids() : std::vector<std::string>{},
         .cpus = placement.cpu_count,
         .start = processes_[index].since - sim_.start,
         .end = now - sim_.start,
         .outcome = outcome});
}

}  // namespace divvy
