#include "plan/schedule/gpu_assignment.h"

#include <algorithm>
#include <utility>

#include "state/gpu/fallback.h"
#include "model/config/mechanism.h"

namespace divvy {
namespace {

// Slices follow each other through the period. Stopping a task would be too coarse to help a frame,
// so it is not done for a reserve that the user has not asked for.
std::optional<Cycle> cycle_of(const Bay& bay, const Card& card, const GpuPlan& division) {
    const GpuSettings& settings = card.settings;
    const int units = card.gpu->units();
    const Share unreserved = Share::ratio(units - reserved_units(*card.gpu, settings), units);
    const Slice& slice = division.slices[bay.slice];
    const Share asked = std::min(settings.max_percent,
                                 settings.rule_for(slice.owner).percent.value_or(Share::whole()));
    const bool has_only_reserve = slice.share >= std::max(unreserved, division.boinc_part.share) &&
                                  asked == Share::whole() && division.shrunk_because.empty();
    if (division.mechanism == EnforceWith::none || slice.share == Share::whole() ||
        (has_only_reserve && settings.reserve_is_default))
        return std::nullopt;
    Cycle cycle{.length = slice.share};
    for (int earlier = 0; earlier < bay.slice; ++earlier)
        cycle.offset += division.slices[earlier].share;
    return cycle;
}

// The gate does not see the work of a task in a cycle, so where a slice has both kinds, each gets
// its part of the share by usage. Gives what is left to the gate.
Share shorten_cycles(const std::vector<GpuSeat*>& seats, Share share) {
    Share all;
    Share in_cycle;
    for (const GpuSeat* seat : seats) {
        all += seat->usage;
        if (seat->is_in_cycle()) in_cycle += seat->usage;
    }
    if (in_cycle.is_zero() || in_cycle == all) return share;
    const Share length = share.scaled(in_cycle, all);
    for (GpuSeat* seat : seats) {
        if (seat->is_in_cycle()) seat->cycle->length = length;
    }
    return share - length;
}

}  // namespace

GpuSeat seat_in(const Entry& entry, const std::vector<int>& bays, const Layout& layout,
                const Workload& load, const World& world) {
    const Bay& bay = layout.bays[bays.front()];
    const Card& card = load.cards[bay.card];
    const GpuPlan& division = layout.divisions[bay.card];
    const Slice& slice = division.slices[bay.slice];
    // The gate cannot find a device that is merely declared.
    GpuSeat seat{
        .gpu_id = card.gpu->id,
        .lane = {slice.owner, card.mixes() ? "" : load.apps[entry.queue->app].key, slice.units},
        .usage = entry.queue->fits[bay.card].usage,
        .mechanism = division.mechanism,
        .cycle = cycle_of(bay, card, division),
        .loads_gate = !card.gpu->is_declared()};
    // The gate holds a process to one device, so a task with several is held from outside.
    for (const int index : std::span{bays}.subspan(1)) {
        const Bay& other = layout.bays[index];
        const auto cycle = cycle_of(other, load.cards[other.card], layout.divisions[other.card]);
        if (cycle && (!seat.cycle || cycle->length < seat.cycle->length)) seat.cycle = cycle;
        seat.other_gpu_ids.push_back(load.cards[other.card].gpu->id);
        seat.lane.units = card.gpu->all_units();
        seat.mechanism = EnforceWith::suspend_cycle;
        seat.loads_gate = false;
    }
    // A running task is not stopped for what has been learned of its app since it started.
    const Project& project = world.state.projects[entry.queue->project];
    seat.fallback = entry.is_running() ? entry.task->run->placement.seat->fallback
                                       : fallback_for(world.state, project.id_of(*entry.task->task),
                                                      *card.gpu, world.now);
    weaken(seat, card.rules[entry.queue->project].enforce_with);
    return seat;
}

bool keep_as_started(GpuSeat& seat, const GpuSeat& held, const Gpu& gpu) {
    const bool changes_gate = std::exchange(seat.loads_gate, held.loads_gate) != held.loads_gate;
    // Nothing ties a process without the gate to any units.
    if (!held.loads_gate) {
        if (changes_gate) seat.mechanism = EnforceWith::suspend_cycle;
        return changes_gate;
    }
    const bool is_confined = held.lane.units != gpu.all_units();
    const bool differs = changes_gate || held.lane.units != seat.lane.units ||
                         (is_confined && held.mechanism != seat.mechanism);
    seat.lane.units = held.lane.units;
    if (is_confined || changes_gate) seat.mechanism = held.mechanism;
    return differs;
}

// Tasks that are on their way out may still hold other units than the slice's, or belong to
// another app. Each such group is a lane, and all lanes together get the slice's share: that is
// how a tighter limit bites before the tasks have moved.
void budget_time(const std::vector<GpuSeat*>& seats, Share share, const Gpu& gpu) {
    share = shorten_cycles(seats, share);
    int held = 0;
    for (auto seat = seats.begin(); seat != seats.end(); ++seat) {
        const auto is_same = [&](const GpuSeat* other) { return other->lane == (*seat)->lane; };
        if (std::none_of(seats.begin(), seat, is_same)) held += (*seat)->lane.units.count;
    }
    for (GpuSeat* seat : seats) {
        seat->time = std::min(Share::whole(), share / Share::ratio(held, gpu.units()));
    }
}

}  // namespace divvy
