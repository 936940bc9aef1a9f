#include "plan/schedule/gpu_assignment.h"

#include <algorithm>
#include <utility>

#include "model/config/mechanism.h"
#include "state/gpu/fallback.h"

namespace divvy {
namespace {

// Slices run one after another in each period. Suspending a task is too coarse to help a frame, so
// the default reserve alone gets no cycle.
std::optional<Cycle> cycle_of(const SliceRef& ref, const Card& card, const GpuPlan& division) {
    const GpuSettings& settings = card.settings;
    const int units = card.gpu->units();
    const Share unreserved = Share::ratio(units - reserved_units(*card.gpu, settings), units);
    const Slice& slice = division.slices[ref.slice];
    const Share asked = std::min(settings.max_percent,
                                 settings.rule_for(slice.owner).percent.value_or(Share::whole()));
    const bool has_only_reserve = slice.share >= std::max(unreserved, division.boinc_part.share) &&
                                  asked == Share::whole() && division.shrunk_because.empty();
    if (division.mechanism == EnforceWith::none || slice.share == Share::whole() ||
        (has_only_reserve && settings.reserve_is_default))
        return std::nullopt;
    Cycle cycle{.length = slice.share};
    for (int earlier = 0; earlier < ref.slice; ++earlier)
        cycle.offset += division.slices[earlier].share;
    return cycle;
}

// The gate does not see the work of a task in a suspend cycle, so a slice with both kinds of task
// is divided by usage. Returns the share that is left for the gate.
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

GpuAssignment assignment_in(const RunnableTask& job, const std::vector<int>& slice_ids,
                            const Layout& layout, const Workload& load, const World& world) {
    const SliceRef& ref = layout.slice_refs[slice_ids.front()];
    const Card& card = load.cards[ref.card];
    const GpuPlan& division = layout.divisions[ref.card];
    const Slice& slice = division.slices[ref.slice];
    // The gate cannot find a device that is merely declared.
    GpuAssignment assignment{
        .gpu_id = card.gpu->id,
        .lane = {slice.owner, card.mixes() ? "" : load.apps[job.queue->app].key, slice.units},
        .usage = job.queue->fits[ref.card].usage,
        .mechanism = division.mechanism,
        .cycle = cycle_of(ref, card, division),
        .loads_gate = !card.gpu->is_declared(),
        .guesses_memory = job.queue->fits[ref.card].is_unmeasured,
        .tuned_count = job.queue->fits[ref.card].tuned_count,
        .is_count_settled = job.queue->fits[ref.card].is_count_settled};
    // The gate limits a process on one device only, so a multi-GPU task gets a suspend cycle.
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
    assignment.fallback = job.is_running()
                              ? job.placement().assignment->fallback
                              : fallback_for(world.state, id_of(job, world), *card.gpu, world.now);
    weaken(assignment, card.rules[job.queue->project].enforce_with);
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

// Tasks that are about to leave may hold other units than the slice's, or belong to another app.
// Each such group is a lane. All lanes together get the slice's share, so that a tighter limit
// applies before the tasks have moved.
void budget_time(const std::vector<GpuAssignment*>& assignments, Share share, const Gpu& gpu) {
    share = shorten_cycles(assignments, share);
    int held = 0;
    for (auto each = assignments.begin(); each != assignments.end(); ++each) {
        const Lane& lane = (*each)->lane;
        if (std::ranges::find(assignments, lane, &GpuAssignment::lane) == each)
            held += lane.units.count;
    }
    for (GpuAssignment* assignment : assignments) {
        assignment->time = std::min(Share::whole(), share / Share::ratio(held, gpu.units()));
    }
}

}  // namespace divvy
