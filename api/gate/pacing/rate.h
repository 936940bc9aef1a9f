// Measuring a device's speed with a kernel of multiplications and additions.
#pragma once

#include <algorithm>

#include "gate/function_ref.h"
#include "gate/system.h"

namespace divvy::gate {

enum class Precision { single, twofold };

inline constexpr int rate_kernel_items = 1 << 18;
inline constexpr double flops_per_iteration = 8.0 * rate_kernel_items;

// Runs the kernel that many times with that many iterations, waits, and says whether it all worked.
using RateKernel = FunctionRef<bool(int launches, int iterations)>;

// Operations a second in the best of several runs, or 0 if the kernel does not run.
inline double best_rate(RateKernel kernel) {
    constexpr Nanoseconds long_enough = 5 * millisecond;
    constexpr int most_iterations = 1 << 24;
    double best = 0;
    int iterations = 16;
    // The first run may include compiling, and the next few find the clock still low.
    for (int full_runs = 0; full_runs < 8;) {
        const Nanoseconds start = monotonic_now();
        if (!kernel(1, iterations)) return 0;
        const Nanoseconds time = std::max<Nanoseconds>(1, monotonic_now() - start);
        if (time < long_enough && iterations < most_iterations) {
            iterations *= 2;
            continue;
        }
        ++full_runs;
        best =
            std::max(best, flops_per_iteration * iterations * second / static_cast<double>(time));
    }
    return best;
}

}  // namespace divvy::gate
