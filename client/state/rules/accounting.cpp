#include "state/rules/accounting.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace divvy {
namespace {

constexpr Seconds one_day = std::chrono::days{1};

}  // namespace

GpuPortion portion_of(const GpuAssignment& assignment, std::span<const Run> runs, const Gpu& gpu,
                      const Enforcement& proved) {
    Share lane = Share::whole();
    if (!proved.in_space.empty() || proved.time_gate)
        lane = Share::ratio(assignment.lane.units.count, gpu.units());
    if (proved.time_gate) lane = lane * assignment.time;
    if (proved.suspend_cycle && assignment.cycle) lane = assignment.cycle->length;
    Share usage;
    for (const Run& run : runs) {
        const std::optional<GpuAssignment>& other = run.placement.assignment;
        if (!other || other->gpu_id != assignment.gpu_id || other->lane != assignment.lane)
            continue;
        // Tasks in a cycle have a budget apart from those that the gate limits.
        if (other->is_in_cycle() == assignment.is_in_cycle()) usage += other->usage;
    }
    const double per_usage = lane.fraction() / usage.fraction();
    return {per_usage * assignment.usage.fraction(), std::min(1.0, per_usage), lane.fraction()};
}

GateLimit gate_limit_of(const GpuAssignment& assignment, std::span<const Run> runs, const Gpu& gpu,
                        const GpuPortion& portion) {
    const auto is_in_lane = [&](const Run& run) {
        const std::optional<GpuAssignment>& other = run.placement.assignment;
        return other && other->gpu_id == assignment.gpu_id && other->lane == assignment.lane;
    };
    return {portion.of_usual, Share::ratio(assignment.lane.units.count, gpu.units()).fraction(),
            static_cast<int>(std::ranges::count_if(runs, is_in_lane))};
}

double LostTime::weight_of(Seconds time, const GateTime& totals, const GateLimit& limit) {
    constexpr Seconds longest_hold{60};
    const GateTime before = std::exchange(counted_, totals);
    const Seconds slower = (totals.busy - before.busy) * limit.tasks * (1 - limit.unit_part);
    lost_ = std::clamp(lost_ + totals.held - before.held + slower, {}, time + longest_hold);
    if (limit.least_weight >= 1) lost_ = {};
    if (time <= Seconds{0}) return 1;
    const Seconds taken = std::min(lost_, time * (1 - limit.least_weight));
    lost_ -= taken;
    return 1 - taken / time;
}

double credit_for(double operations) {
    return 200 * operations / (1e9 * one_day.count());
}

double rec_for(double operations, Seconds half_life) {
    return credit_for(operations) * std::numbers::ln2 * (one_day / half_life);
}

void decay_rec(State& state, Time now, Seconds half_life) {
    for (Project& project : state.projects) {
        const Time then = std::exchange(project.rec_time, now);
        if (then == Time{} || now <= then) continue;
        const double left = std::exp2(-((now - then) / half_life));
        project.rec *= left;
        for (auto& [gpu, work] : project.rec_by_gpu) work *= left;
    }
}

void record_gpu_work(Project& project, const GpuAssignment& assignment, std::span<const Gpu> gpus,
                     double part, Seconds time, Seconds half_life) {
    for (const Gpu& gpu : gpus) {
        if (!assignment.is_on(gpu.id)) continue;
        const double operations = gpu.peak_flops() * part * time.count();
        project.totals.gpu_credit += credit_for(operations);
        project.totals.gpu_time += part * time;
        const double work = rec_for(operations, half_life);
        project.rec += work;
        project.rec_by_gpu[gpu.id] += work;
    }
}

void record_cpu_work(Project& project, const Host& host, double cpus, Seconds time,
                     Seconds half_life) {
    const double operations = host.cpu_flops * cpus * time.count();
    project.totals.cpu_credit += credit_for(operations);
    project.totals.cpu_time += cpus * time;
    project.rec += rec_for(operations, half_life);
}

// As in stock BOINC, the past fades over ten days, and a gap of two weeks is taken for a holiday.
// While there is less past than that, the guess with which it began must not outweigh it.
void record_uptime(Uptime& uptime, Activity activity, Time now, bool had_network) {
    const Seconds time = now - std::exchange(uptime.as_of, now);
    if (time <= Seconds{0} || time > 14 * one_day) return;
    const Seconds fading = std::clamp(now - uptime.first_start, one_day, 10 * one_day);
    const double weight = -std::expm1(-(time / fading));
    const auto follow = [&](double& part, bool was_so) {
        part = std::lerp(part, was_so ? 1.0 : 0.0, weight);
    };
    follow(uptime.on, activity != Activity::off);
    if (activity == Activity::off) return;
    for (Uptime::Durations* durations : {&uptime.total, &uptime.session}) {
        durations->on += time;
        if (activity >= Activity::cpus_only) durations->computing += time;
        if (activity == Activity::computing) durations->gpu_computing += time;
    }
    follow(uptime.computing, activity >= Activity::cpus_only);
    follow(uptime.networking, activity >= Activity::cpus_only && had_network);
    follow(uptime.gpu_computing, activity == Activity::computing);
}

bool is_uptime_known(const Uptime& uptime, Time now) {
    return now - uptime.first_start > 2 * one_day;
}

void begin_session(State& state, Time now) {
    state.started = now;
    // The firmware's settings may have been changed meanwhile.
    state.host.has_vm_extensions_off = false;
    Uptime& uptime = state.uptime;
    if (uptime.first_start == Time{}) uptime.first_start = now;
    uptime.previous_session = std::exchange(uptime.session, {}).on;
    record_uptime(uptime, Activity::off, now);
}

}  // namespace divvy
