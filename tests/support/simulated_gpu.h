// The GPU behind the test drivers. It computes nothing: a kernel takes a microsecond for each of
// its iterations, and kernels of all processes run one after another. Its waits spin, as real
// drivers' do.
//
// TEST_GPU_STATE names the file that the processes share. While a file of that name plus ".broken"
// exists, no context can be made.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <limits>
#include <string>

#include "os.h"

namespace simulated {

using os::raw_now;

// Numbers of iterations with a meaning of their own.
inline constexpr int never_ends = -1;
inline constexpr int loses_device = -2;
inline constexpr int faults = -3;
inline constexpr int is_reset = -4;  // as by Windows: after 2 s, and with the errors of a fault

enum class Fate { done, lost, faulted };

inline std::string setting(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

inline bool is_broken() {
    return access((setting("TEST_GPU_STATE") + ".broken").c_str(), F_OK) == 0;
}

inline bool reaches_mps() {
    const std::string folder = setting("CUDA_MPS_PIPE_DIRECTORY");
    return !folder.empty() && access((folder + "/control").c_str(), F_OK) == 0;
}

// For tests to read, in the app's folder.
inline void note(const std::string& line) {
    std::ofstream{"driver.log", std::ios::app} << line + '\n';
}

struct Span {
    std::int64_t start = 0;
    std::int64_t end = 0;
    Fate fate = Fate::done;

    bool is_over() const { return raw_now() >= end; }
};

// On a part of the units it takes longer, and has them to itself.
inline Span run(std::int64_t microseconds, double part_of_units = 1) {
    using Timeline = std::atomic<std::int64_t>;
    static Timeline own;
    static const std::reference_wrapper<Timeline> shared = *static_cast<Timeline*>(
        os::map_shared_file(setting("TEST_GPU_STATE").c_str(), sizeof(Timeline)));
    if (microseconds == never_ends) return {raw_now(), std::numeric_limits<std::int64_t>::max()};
    if (microseconds == loses_device) return {raw_now(), raw_now() + 1'000'000, Fate::lost};
    if (microseconds == faults) return {raw_now(), raw_now() + 1'000'000, Fate::faulted};
    if (microseconds == is_reset) return {raw_now(), raw_now() + 2'000'000'000, Fate::faulted};

    Timeline& free_at = part_of_units < 1 ? own : shared.get();
    const auto length =
        static_cast<std::int64_t>(static_cast<double>(microseconds) * 1000 / part_of_units);
    std::int64_t seen = free_at;
    std::int64_t start = 0;
    do {
        start = std::max(seen, raw_now());
    } while (!free_at.compare_exchange_weak(seen, start + length));
    return {start, start + length};
}

// A copy moves 4 GB a second.
inline Span copy(std::size_t bytes) {
    const Span span = run(static_cast<std::int64_t>(bytes / 4000));
    if (bytes >= 1 << 20)
        note("copy " + std::to_string(span.start) + ' ' + std::to_string(span.end));
    return span;
}

}  // namespace simulated
