// Where a batch ends, and how much work may be in flight. Each end costs an event, and under a
// limit a flush, which on some drivers drains the device.
#pragma once

#include <algorithm>

#include "gate/pacing/durations.h"

namespace divvy::gate {

// Under a limit, all the work in flight may take this long, unless one launch alone takes longer.
inline constexpr Nanoseconds limited_backlog = 15 * millisecond;

// With no limit, a batch only has to show the watchdog that work goes on.
inline constexpr Nanoseconds free_batch_length = 100 * millisecond;
inline constexpr int free_batch_launches = 512;

struct Bounds {
    Nanoseconds backlog = 0;
    Nanoseconds batch = 0;
};

// `for_desktop` is 0 if the desktop sets no bound. A slowdown shows only in the time from an idle
// device to an idle one, so where one is watched for, a batch goes alone.
inline Bounds bounds_under_limit(Nanoseconds for_desktop, bool times_batches) {
    const Nanoseconds backlog =
        for_desktop > 0 ? std::min(for_desktop, limited_backlog) : limited_backlog;
    return {backlog, times_batches ? backlog : backlog / 3};
}

// The batch that a launch would join. All is 0 if it would open one.
struct Filling {
    int count = 0;
    Nanoseconds work = 0;
    Nanoseconds age = 0;
};

// A new batch waits for room for all of it, or batches would shrink to single launches.
inline bool has_room(const Bounds& bounds, const Filling& batch, Nanoseconds ahead,
                     const Forecast& launch) {
    const Nanoseconds needed =
        batch.count > 0 ? launch.longest : std::max(launch.longest, bounds.batch);
    return launch.is_settled && std::max<Nanoseconds>(ahead, 1) + needed <= bounds.backlog;
}

inline bool ends_limited_batch(const Bounds& bounds, const Filling& batch, const Forecast& launch) {
    return !launch.is_settled || batch.work + 2 * launch.longest > bounds.batch ||
           batch.age >= bounds.batch;
}

// A new kind is timed early, so that the watchdog knows what to expect of the rest. Batches grow
// with the work before them, which bounds their number however wrong the forecasts are.
inline bool ends_free_batch(const Filling& batch, int batches, Nanoseconds queued,
                            const Forecast& launch) {
    constexpr int most_batches_for_new_kinds = 32;
    return (launch.is_new && batches < most_batches_for_new_kinds) ||
           batch.count + 1 >= free_batch_launches || batch.age >= free_batch_length ||
           batch.work + launch.typical >= std::max(free_batch_length, queued / 4);
}

}  // namespace divvy::gate
