#include "state/gpu/suspects.h"

#include <algorithm>
#include <tuple>

#include "state/gpu/fallback.h"

namespace divvy {
namespace {

constexpr int strikes_to_fail = 2;
// One shared loss may be a driver's update or the computer's sleep, and is not worth a slower GPU.
constexpr int losses_to_suspect = 2;
constexpr Seconds least_time_alone{30};

}  // namespace

bool strike_task(State& state, const TaskId& id, const GpuAssignment& assignment, const Gpu& gpu,
                 Strike strike) {
    const bool was_suspected = strike == Strike::lost_gpu && runs_alone(state, id);
    TaskRetry& retry = retry_for(state, id);
    ++retry.strikes;
    if (is_limited_in_space(assignment, gpu)) {
        retry.fallback = Fallback::time_gate;
        retry.driver = driver_of(gpu);
    }
    return retry.strikes >= strikes_to_fail || was_suspected;
}

std::optional<TaskId> note_shared_loss(State& state, std::span<const TaskId> tasks) {
    std::vector<TaskId> suspects;
    for (const TaskId& id : tasks) {
        TaskRetry& retry = retry_for(state, id);
        retry.alone_until = {};
        if (++retry.shared_losses >= losses_to_suspect) suspects.push_back(id);
    }
    if (suspects.empty()) return std::nullopt;

    // Each suspect has its turn before any has a second.
    const TaskId chosen = std::ranges::min(suspects, {}, [&](const TaskId& id) {
        const TaskRetry retry = retry_of(state, id);
        return std::tuple{retry.runs_alone, -retry.strikes, -retry.shared_losses};
    });
    const Progress& progress = *state.task(chosen)->progress();
    TaskRetry& retry = retry_for(state, chosen);
    ++retry.runs_alone;
    retry.alone_until = progress.current.elapsed + progress.unsaved() + least_time_alone;
    return chosen;
}

bool runs_alone(const State& state, const TaskId& id) {
    const Seconds until = retry_of(state, id).alone_until;
    if (until == Seconds{}) return false;
    const Task* const task = state.task(id);
    return task != nullptr && task->progress() && task->progress()->current.elapsed < until;
}

}  // namespace divvy
