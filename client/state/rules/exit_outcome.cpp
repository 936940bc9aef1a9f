#include "state/rules/exit_outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/base/boinc_codes.h"

namespace divvy {
namespace {

constexpr int max_early_exits = 100;
constexpr Seconds restart_pause{1};

// HUP, INT, QUIT, KILL and TERM come from outside, and say nothing about the task.
bool is_outside_signal(int signal) {
    constexpr std::array outside{1, 2, 3, 9, 15};
    return std::ranges::count(outside, signal) > 0;
}

ExitOutcome by_status(int status) {
    if (status == 0) return Finished{};
    return TaskFailure{status, fmt::format("process exited with code {}", status)};
}

TaskFailure crash(int signal) {
    return {signal, signal > 0 ? fmt::format("process got signal {}", signal)
                               : fmt::format("process crashed with status {:#x}",
                                             static_cast<unsigned>(signal))};
}

ExitOutcome early_exit(int early_exits, TemporaryExit pause) {
    if (early_exits >= max_early_exits) {
        return TaskFailure{code::too_many_exits, "too many exits without a checkpoint"};
    }
    pause.delay = std::max(pause.delay, restart_pause);
    return Restart{pause};
}

double mebibytes(Bytes bytes) {
    return static_cast<double>(bytes.count) / (1 << 20);
}

}  // namespace

bool is_killed(const ExitFacts& facts) {
    return is_outside_signal(facts.signal) && !facts.told_to_quit && !facts.finish_status;
}

ExitOutcome judge_exit(const ExitFacts& facts, int early_exits) {
    if (!facts.start_error.empty()) {
        return TaskFailure{code::could_not_start, "could not start the app: " + facts.start_error};
    }
    // Finished work is kept even if the process was then stopped, or crashed on its way out.
    if (facts.finish_status == 0 && (facts.told_to_quit || facts.signal != 0)) return Finished{};
    if (facts.told_to_quit) return Stopped{};
    if (is_outside_signal(facts.signal) && facts.finish_status)
        return by_status(*facts.finish_status);
    if (facts.signal != 0) return crash(facts.signal);
    if (facts.temporary_exit) return early_exit(early_exits, *facts.temporary_exit);
    if (facts.exit_code != 0) return by_status(facts.exit_code);
    if (facts.finish_status) return by_status(*facts.finish_status);
    return early_exit(early_exits,
                      {restart_pause, "it exited with zero status but no finish file"});
}

std::optional<TaskFailure> exceeded_disk_limit(Bytes used, const Workunit& workunit) {
    if (workunit.disk_bound <= Bytes{} || used <= workunit.disk_bound) return std::nullopt;
    return TaskFailure{code::disk_limit_exceeded,
                       fmt::format("exceeded disk limit: {:.2f} MiB > {:.2f} MiB", mebibytes(used),
                                   mebibytes(workunit.disk_bound))};
}

std::optional<TaskFailure> exceeded_limit(const Progress& progress, const Workunit& workunit,
                                          const AppVersion& version, const Bounds& bounds) {
    // As in stock BOINC, a bound under two minutes is taken for a project's mistake.
    Seconds time_limit{workunit.fpops_bound / version.speed()};
    if (time_limit < std::chrono::minutes{2}) time_limit = std::chrono::hours{12};
    time_limit *= bounds.slowdown;
    if (bounds.has_time_limit && workunit.fpops_bound > 0 &&
        progress.current.elapsed > time_limit) {
        return TaskFailure{code::time_limit_exceeded,
                           fmt::format("exceeded elapsed time limit {:.2f}", time_limit.count())};
    }
    if (auto failure = exceeded_disk_limit(bounds.disk_used.value_or(Bytes{}), workunit))
        return failure;
    if (progress.memory > bounds.memory) {
        return TaskFailure{code::memory_limit_exceeded,
                           fmt::format("exceeded memory limit: {:.2f} MiB > {:.2f} MiB",
                                       mebibytes(progress.memory), mebibytes(bounds.memory))};
    }
    return std::nullopt;
}

}  // namespace divvy
