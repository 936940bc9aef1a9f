#include "plan/schedule/gpu_assignment.h"

#include <algorithm>
#include <utility>

#include "model/config/mechanism.h"
#include "state/gpu/fallback.h"

namespace divvy {
namespace {

// Slices follow each other through the period. Stopping a task would be too coarse to help a frame,
// so it is not done for a reserve that the user has not asked for.
std::optional<Cycle> cycle_of(const SliceRef& slice_id, const Card& card, const GpuPlan& division) {
    const GpuSettings& settings = card.settings;
    const int units = card.gpu->units();
    const Share unreserved = Share::ratio(units - reserved_units(*card.gpu, settings), units);
    const Slice& slice = division.slices[slice_id.slice];
    const Share asked = std::min(settings.max_percent,
                                 settings.rule_for(slice.owner).percent.value_or(Share::whole()));
    const bool has_only_reserve = slice.share >= std::max(unreserved, division.boinc_part.share) &&
                                  asked == Share::whole() && division.shrunk_because.empty();
    if (division.mechanism == EnforceWith::none || slice.share == Share::whole() ||
        (has_only_reserve && settings.reserve_is_default))
        return std::nullopt;
    Cycle cycle{.length = slice.share};
    for (int earlier = 0; earlier < slice_id.slice; ++earlier)
        cycle.offset += division.slices[earlier].share;
    return cycle;
}

// The gate does not see the work of a task in a cycle, so where a slice has both kinds, each gets
// its part of the share by usage. Gives what is left to the gate.
Share shorten_cycles(const std::vector<GpuAssignment*>& assignments, Share share) {
    Share all;
    Share in_cycle;
    for (const GpuAssignment* assignment : assignments) {
        all += assignment->usage;
        if (assignment->is_in_cycle()) in_cycle += assignment->usage;
    }
    if (in_cycle.is_zero() || in_cycle == all) return share;
    const Share length = share.scaled(in_cycle, all);
    for (GpuAssignment* assignment : assignments) {
        if (assignment->is_in_cycle()) assignment->cycle->length = length;
    }
    return share - length;
}

}  // namespace

GpuAssignment assignment_in(const RunnableTask& runnable, const std::vector<int>& slice_ids,
                            const Layout& layout, const Workload& load, const World& world) {
    const SliceRef& slice_id = layout.slice_refs[slice_ids.front()];
    const Card& card = load.cards[slice_id.card];
    const GpuPlan& division = layout.divisions[slice_id.card];
    const Slice& slice = division.slices[slice_id.slice];
    // The gate cannot find a device that is merely declared.
    GpuAssignment assignment{
        .gpu_id = card.gpu->id,
        .lane = {slice.owner, card.mixes() ? "" : load.apps[runnable.queue->app].key, slice.units},
        .usage = runnable.queue->fits[slice_id.card].usage,
        .mechanism = division.mechanism,
        .cycle = cycle_of(slice_id, card, division),
        .loads_gate = !card.gpu->is_declared()};
    // The gate holds a process to one device, so a task with several is held from outside.
    for (const int index : std::span{slice_ids}.subspan(1)) {
        const SliceRef& other = layout.slice_refs[index];
        const auto cycle = cycle_of(other, load.cards[other.card], layout.divisions[other.card]);
        if (cycle && (!assignment.cycle || cycle->length < assignment.cycle->length))
            assignment.cycle = cycle;
        assignment.other_gpu_ids.push_back(load.cards[other.card].gpu->id);
        assignment.lane.units = card.gpu->all_units();
        assignment.mechanism = EnforceWith::suspend_cycle;
        assignment.loads_gate = false;
    }
    // A running task is not stopped for what has been learned of its app since it started.
    const Project& project = world.state.projects[runnable.queue->project];
    assignment.fallback =
        runnable.is_running()
            ? runnable.task->run->placement.assignment->fallback
            : fallback_for(world.state, project.id_of(*runnable.task->task), *card.gpu, world.now);
    weaken(assignment, card.rules[runnable.queue->project].enforce_with);
    return assignment;
}

bool keep_as_started(GpuAssignment& assignment, const GpuAssignment& held, const Gpu& gpu) {
    const bool changes_gate =
        std::exchange(assignment.loads_gate, held.loads_gate) != held.loads_gate;
    // Nothing ties a process without the gate to any units.
    if (!held.loads_gate) {
        if (changes_gate) assignment.mechanism = EnforceWith::suspend_cycle;
        return changes_gate;
    }
    const bool is_confined = held.lane.units != gpu.all_units();
    const bool differs = changes_gate || held.lane.units != assignment.lane.units ||
                         (is_confined && held.mechanism != assignment.mechanism);
    assignment.lane.units = held.lane.units;
    if (is_confined || changes_gate) assignment.mechanism = held.mechanism;
    return differs;
}

// Tasks that are on their way out may still hold other units than the slice's, or belong to
// another app. Each such group is a lane, and all lanes together get the slice's share: that is
// how a tighter limit bites before the tasks have moved.
void budget_time(const std::vector<GpuAssignment*>& assignments, Share share, const Gpu& gpu) {
    share = shorten_cycles(assignments, share);
    int held = 0;
    for (auto assignment = assignments.begin(); assignment != assignments.end(); ++assignment) {
        const auto is_same = [&](const GpuAssignment* other) {
            return other->lane == (*assignment)->lane;
        };
        if (std::none_of(assignments.begin(), assignment, is_same))
            held += (*assignment)->lane.units.count;
    }
    for (GpuAssignment* assignment : assignments) {
        assignment->time = std::min(Share::whole(), share / Share::ratio(held, gpu.units()));
    }
}

}  // namespace divvy
