#include "gpu/gpu_control.h"

#include <algorithm>
#include <set>
#include <utility>

#include "gate/environment.h"
#include "gpu/gate_environment.h"

namespace divvy {
namespace {

int lowest_not_in(const std::set<int>& taken) {
    int index = 0;
    while (taken.contains(index)) ++index;
    return index;
}

Seconds from_nanoseconds(std::int64_t count) {
    return std::chrono::nanoseconds{count};
}

// A lane without a limit has none for any of its tasks.
std::int64_t part_of_time(Share time, int part, int tasks) {
    return time >= Share::whole() || part == tasks ? time.millionths()
                                                   : time.millionths() * part / tasks;
}

// Twice the longest that a launch can rightly be held: for the lane to pay for one launch on the
// whole GPU, and for each other task to have a turn. Launches between two samples go unseen.
Seconds longest_hold(Seconds longest_launch, double of_gpu, std::size_t tasks) {
    const Seconds launch = longest_launch + Seconds{2};
    return 2 * launch * (1 / of_gpu + static_cast<double>(tasks));
}

}  // namespace

Result<GpuControl> GpuControl::create(const Gpu& gpu) {
    GpuControl control{gpu};
    return control.make_common_page().map([&] { return std::move(control); });
}

Result<> GpuControl::make_common_page() {
    return SharedMemory::create(sizeof(gate::ControlPage)).map([&](SharedMemory memory) {
        new (memory.data()) gate::ControlPage{.layout = gate::ControlPage::current_layout};
        common_ = std::make_shared<SharedMemory>(std::move(memory));
        publish();
    });
}

Result<Environment> GpuControl::admit(const TaskId& task, const GpuAssignment& assignment) {
    std::set<int> taken;
    for (const auto& [id, assigned] : assignments_) taken.insert(assigned.seat);
    const int index = lowest_not_in(taken);
    if (index >= gate::max_seats)
        return failure("{} has {} tasks already", gpu_.label(), gate::max_seats);
    leave_if_damaged();
    if (const Result<> made = common_ ? Result<>{} : make_common_page(); !made)
        return error_of(made);
    Result<TaskPage> own = TaskPage::create(index);
    if (!own) return error_of(own);

    Environment environment = gate_environment(gpu_, assignment);
    environment[gate::variable::page] = common_->path();
    environment[gate::variable::own_page] = own->path();
    environment[gate::variable::seat] = std::to_string(index);
    assignments_.insert_or_assign(
        task, Assigned{index, std::nullopt, assignment.mechanism, std::move(*own), common_});
    adjust(task, assignment);
    return environment;
}

void GpuControl::adjust(const TaskId& task, const GpuAssignment& assignment) {
    leave_if_damaged();
    Assigned& assigned = assignments_.at(task);
    const int index = lane_index(assignment.lane, task);
    const std::optional<int> old_index = std::exchange(assigned.lane, index);
    lanes_[index].time = assignment.time;
    publish();
    if (!old_index || old_index == index || is_alone(assigned)) return;
    // A task that moves to another lane takes its unpaid GPU time along.
    const gate::Nanoseconds owed =
        gate::paid_after_change(page().lanes[*old_index].paid_until, lanes_[*old_index].common_time,
                                lanes_[index].common_time, gate::monotonic_now());
    gate::update(page().lanes[index].paid_until,
                 [&](gate::Nanoseconds paid) { return std::max(paid, owed); });
}

void GpuControl::release(const TaskId& task) {
    sample();
    assignments_.erase(task);
    publish();
    if (common_) page().vacated.ring();
}

void GpuControl::hold(const TaskId& task, bool is_held) {
    if (std::exchange(assignments_.at(task).is_held, is_held) == is_held) return;
    leave_if_damaged();
    publish();
}

// Any app can write to the frame page too, so it counts only while a renderer is really there.
void GpuControl::follow(const GpuPlan& plan, bool has_renderer) {
    leave_if_damaged();
    orders_ = {.enforcing = plan.mechanism != EnforceWith::none &&
                            plan.mechanism != EnforceWith::suspend_cycle,
               .one_at_a_time = plan.yield.one_at_a_time,
               .follows_frames = plan.yield.follow_frames && has_renderer,
               .times_batches = plan.yield.watch_for_slowdown,
               .longest_backlog = static_cast<gate::Nanoseconds>(
                   plan.yield.longest_backlog.count() * gate::second)};
    publish();
}

// A task's own page is kept up all along, as its gate may move there at any moment.
void GpuControl::publish() {
    const auto give_orders = [&](gate::ControlPage& to) {
        to.enforcing = orders_.enforcing;
        to.one_at_a_time = orders_.one_at_a_time;
        to.follows_frames = orders_.follows_frames;
        to.times_batches = orders_.times_batches;
        to.longest_backlog = orders_.longest_backlog;
    };
    const gate::Nanoseconds now = gate::monotonic_now();
    std::array<int, gate::max_seats> tasks{};
    std::array<int, gate::max_seats> in_common{};
    std::array<int, gate::max_seats> held{};
    for (const auto& [id, task] : assignments_) {
        if (!task.lane) continue;
        ++tasks[*task.lane];
        in_common[*task.lane] += is_alone(task) ? 0 : 1;
        held[*task.lane] += task.is_held ? 1 : 0;
    }
    const auto time_of = [&](int lane) {
        return held[lane] > 0 && held[lane] == tasks[lane] ? Share{} : lanes_[lane].time;
    };
    for (const auto& [id, task] : assignments_) {
        if (!task.lane) continue;
        give_orders(task.own.page());
        gate::set_time(task.own.page().lanes[0],
                       part_of_time(time_of(*task.lane), 1, tasks[*task.lane]), now);
    }
    if (!common_) return;
    give_orders(page());
    for (int index = 0; index < gate::max_seats && lanes_[index].lane; ++index) {
        LaneUse& use = lanes_[index];
        use.common_time = part_of_time(time_of(index), in_common[index], tasks[index]);
        gate::set_time(page().lanes[index], use.common_time, now);
    }
    for (const auto& [id, task] : assignments_) {
        if (task.lane && !is_alone(task)) page().seats[task.seat].lane = *task.lane;
    }
}

bool GpuControl::is_damaged() const {
    const gate::ControlPage& now = page();
    const auto has_suffered = [&](const auto& entry) {
        const Assigned& task = entry.second;
        return task.lane && !is_alone(task) &&
               (task.own.page().is_alone || task.patience_used > 1 ||
                now.seats[task.seat].lane != *task.lane ||
                now.lanes[*task.lane].time != lanes_[*task.lane].common_time);
    };
    return now.layout != gate::ControlPage::current_layout || now.enforcing != orders_.enforcing ||
           now.one_at_a_time != orders_.one_at_a_time ||
           now.follows_frames != orders_.follows_frames ||
           now.times_batches != orders_.times_batches ||
           now.longest_backlog != orders_.longest_backlog ||
           std::ranges::any_of(assignments_, has_suffered);
}

void GpuControl::leave_if_damaged() {
    if (!common_ || !is_damaged()) return;
    for (const auto& [id, task] : assignments_) task.own.page().is_alone = true;
    common_.reset();
    has_met_damage_ = true;
}

// Gives its use, as time on the whole GPU.
Seconds GpuControl::look_at(Assigned& task, Seconds passed) {
    const LaneUse& use = lanes_.at(task.lane.value_or(0));
    const Lane lane = use.lane.value_or(Lane{});
    const GateActivity activity = task.own.take_activity(passed);
    longest_launch_ = std::max(longest_launch_, activity.longest_launch);
    if (activity.has_launched || task.is_held) {
        task.patience_used = 0;
    } else if (const double of_gpu = use.time.fraction() * lane.units.count / gpu_.units();
               activity.was_held && of_gpu > 0) {
        task.patience_used += std::min(passed, Seconds{1}) /
                              longest_hold(longest_launch_, of_gpu, assignments_.size());
    }
    return activity.busy * lane.units.count / gpu_.units();
}

void GpuControl::sample(gate::Nanoseconds now) {
    const Seconds passed = from_nanoseconds(now - sampled_at_.value_or(now));
    sampled_at_ = now;
    if (common_) gate::sweep_dead_workers(page(), common_->file(), -1);
    std::map<std::string, Seconds> used;
    std::map<std::string, Seconds> longest_kernel;
    for (auto& [id, task] : assignments_) {
        const std::string owner =
            lanes_.at(task.lane.value_or(0)).lane.value_or(Lane{}).slice_owner;
        used[owner] += look_at(task, passed);
        Seconds& longest = longest_kernel[owner];
        longest = std::max(longest, task.own.longest_kernel().value_or(Seconds{0}));
    }
    leave_if_damaged();
    for (const auto& [owner, time] : used) {
        if (time > Seconds{0}) meters_.try_emplace(owner);
    }
    for (auto& [owner, meter] : meters_)
        meter.record(from_nanoseconds(now), used[owner], longest_kernel[owner]);
}

std::optional<Share> GpuControl::measured(const std::string& slice_owner) const {
    const auto meter = meters_.find(slice_owner);
    return meter == meters_.end() ? std::nullopt : meter->second.share();
}

GateStatus GpuControl::status_of(const TaskId& task) const {
    const Assigned& assigned = assignments_.at(task);
    const gate::Seat& seat = assigned.own.seat();
    GateStatus status{
        .has_reported_in = seat.has_reported_in,
        .lost_device = seat.lost_device,
        .longest_kernel = assigned.own.longest_kernel(),
        .executing_since = assigned.own.executing_since(),
        .busy_pids = assigned.own.pids(true),
        .totals = {from_nanoseconds(seat.held_total), from_nanoseconds(seat.busy_total)}};

    // Nothing counts as proved until a kernel has ended under it.
    if (seat.proved_time_gate && !seat.escaped_device) {
        status.proved.time_gate = orders_.enforcing;
        if (seat.proved_confinement && !seat.escaped_confinement)
            status.proved.in_space = name_of(assigned.mechanism);
    }
    return status;
}

// An app must not get another task's process ended by naming it as its own.
std::vector<int> GpuControl::pids_to_end(const TaskId& task) const {
    std::vector<int> pids = assignments_.at(task).own.pids(true);
    for (const auto& [id, other] : assignments_) {
        if (id == task) continue;
        for (const int pid : other.own.pids(false)) std::erase(pids, pid);
    }
    return pids;
}

std::optional<Slowdown> GpuControl::take_slowdown() {
    for (const auto& [id, task] : assignments_) {
        const Slowdown more = task.own.take_slowdown();
        slowdown_ = {slowdown_.taken + more.taken, slowdown_.fastest + more.fastest};
    }
    if (slowdown_.taken < Seconds{0.05}) return std::nullopt;
    return std::exchange(slowdown_, {});
}

// A lane keeps its entry, and with it its unpaid GPU time, from one task to the next.
int GpuControl::lane_index(const Lane& lane, const TaskId& asking) {
    auto* entry = std::ranges::find(lanes_, lane, &LaneUse::lane);
    if (entry == lanes_.end())
        entry = std::ranges::find(lanes_, std::optional<Lane>{}, &LaneUse::lane);
    if (entry == lanes_.end()) {
        std::set<int> in_use;
        for (const auto& [id, assigned] : assignments_) {
            if (id != asking && assigned.lane) in_use.insert(*assigned.lane);
        }
        entry = &lanes_.at(lowest_not_in(in_use));
    }
    entry->lane = lane;
    return static_cast<int>(entry - lanes_.data());
}

}  // namespace divvy
