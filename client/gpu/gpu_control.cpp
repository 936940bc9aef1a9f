#include "gpu/gpu_control.h"

#include <algorithm>
#include <set>
#include <span>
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

}  // namespace

Result<GpuControl> GpuControl::create(const Gpu& gpu) {
    return SharedMemory::create(sizeof(gate::ControlPage)).map([&](SharedMemory memory) {
        return GpuControl{gpu, std::move(memory)};
    });
}

GpuControl::GpuControl(Gpu gpu, SharedMemory memory)
    : gpu_{std::move(gpu)},
      memory_{std::move(memory)},
      page_{new (memory_.data()) gate::ControlPage{.layout = gate::ControlPage::current_layout}} {}

Result<Environment> GpuControl::admit(const TaskId& task, const GpuAssignment& assignment) {
    std::set<int> taken;
    for (const auto& [id, assigned] : assignments_) taken.insert(assigned.seat);
    const int index = lowest_not_in(taken);
    if (index >= gate::max_seats)
        return failure("{} has {} tasks already", gpu_.label(), gate::max_seats);

    new (&page_->seats[index]) gate::Seat{};
    assignments_[task] = {.seat = index, .mechanism = assignment.mechanism};
    adjust(task, assignment);

    Environment environment = gate_environment(gpu_, assignment);
    environment[gate::variable::page] = memory_.path();
    environment[gate::variable::seat] = std::to_string(index);
    return environment;
}

void GpuControl::adjust(const TaskId& task, const GpuAssignment& assignment) {
    const int index = lane_index(assignment.lane, task);
    gate::Lane& lane = page_->lanes[index];
    const gate::Nanoseconds now = gate::monotonic_now();
    gate::set_time(lane, assignment.time.millionths(), now);
    Assigned& assigned = assignments_.at(task);
    // A task that moves to another lane takes its unpaid GPU time along.
    if (assigned.lane && *assigned.lane != index) {
        const gate::Lane& old = page_->lanes[*assigned.lane];
        const gate::Nanoseconds owed =
            gate::paid_after_change(old.paid_until, old.time, lane.time, now);
        gate::update(lane.paid_until, [&](gate::Nanoseconds paid) { return std::max(paid, owed); });
    }
    assigned.lane = index;
    page_->seats[assigned.seat].lane = index;
}

void GpuControl::release(const TaskId& task) {
    assignments_.erase(task);
    sample();
    page_->vacated.ring();
}

void GpuControl::follow(const GpuPlan& plan) {
    page_->enforcing =
        plan.mechanism != EnforceWith::none && plan.mechanism != EnforceWith::suspend_cycle;
    page_->one_at_a_time = plan.yield.one_at_a_time;
    page_->follows_frames = plan.yield.follow_frames;
    page_->times_batches = plan.yield.watch_for_slowdown;
    page_->longest_backlog =
        static_cast<gate::Nanoseconds>(plan.yield.longest_backlog.count() * gate::second);
}

void GpuControl::sample() {
    gate::sweep_dead_workers(*page_, memory_.file(), -1);
    const std::int64_t now = gate::monotonic_now();
    std::map<std::string, Seconds> used;
    for (int index = 0; index < gate::max_seats && lanes_[index].lane; ++index) {
        LaneUse& use = lanes_[index];
        const std::int64_t total = page_->lanes[index].busy_total;
        const std::int64_t more = total - std::exchange(use.counted, total);
        used[use.lane->slice_owner] += from_nanoseconds(std::max<std::int64_t>(0, more)) *
                                       use.lane->units.count / gpu_.units();
    }
    std::map<std::string, Seconds> longest_kernel;
    for (const auto& [id, assigned] : assignments_) {
        Seconds& longest =
            longest_kernel[lanes_.at(assigned.lane.value_or(0)).lane.value_or(Lane{}).slice_owner];
        longest = std::max(longest, from_nanoseconds(page_->seats[assigned.seat].longest_kernel));
    }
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
    const gate::Seat& seat = page_->seats[assigned.seat];
    GateStatus status{.has_reported_in = seat.has_reported_in, .lost_device = seat.lost_device};
    if (seat.longest_kernel > 0) status.longest_kernel = from_nanoseconds(seat.longest_kernel);

    // Nothing counts as proved until a kernel has ended under it.
    if (seat.proved_time_gate && !seat.escaped_device) {
        status.proved.time_gate = page_->enforcing;
        if (seat.proved_confinement && !seat.escaped_confinement)
            status.proved.in_space = name_of(assigned.mechanism);
    }
    for (const gate::Worker& worker : std::span{page_->workers}.first(worker_count(*page_))) {
        const Seconds since = from_nanoseconds(worker.oldest_since);
        if (worker.seat != assigned.seat || since == Seconds{0}) continue;
        status.executing_since = std::min(status.executing_since.value_or(since), since);
        status.busy_pids.push_back(worker.pid);
    }
    return status;
}

std::optional<Slowdown> GpuControl::take_slowdown() {
    if (page_->judged_total < 50 * gate::millisecond) return std::nullopt;
    return Slowdown{from_nanoseconds(page_->judged_total.exchange(0)),
                    from_nanoseconds(page_->fastest_total.exchange(0))};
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
