#include "state/rules/stalls.h"

namespace divvy {

bool shows_life(const Progress& progress, const Effort& then) {
    // The BOINC library's own thread takes a second or two of each hour.
    constexpr Seconds least_cpu_time{10};
    return progress.current.fraction_done != then.fraction_done ||
           progress.checkpoint.elapsed > then.elapsed ||
           progress.current.cpu_time - then.cpu_time >= least_cpu_time;
}

Seconds stall_patience(const Progress& progress) {
    return std::chrono::hours{1 << progress.stalls};
}

}  // namespace divvy
