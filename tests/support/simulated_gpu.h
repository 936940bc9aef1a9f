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
#include <cstring>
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

// What the driver has been asked. It is kept in the file that TEST_COUNTS names, if any.
struct Counts {
    std::atomic<std::int64_t> commands;  // kernels, copies and fills
    std::atomic<std::int64_t> events;    // handed out by OpenCL, or recorded in CUDA
    std::atomic<std::int64_t> markers;
    std::atomic<std::int64_t> flushes;  // cuStreamQuery is CUDA's
    std::atomic<std::int64_t> queries;  // of an event's status
    std::atomic<std::int64_t> work;     // the commands' nanoseconds on the GPU
};

inline Counts& counts() {
    static Counts own;
    static const std::string file = setting("TEST_COUNTS");
    static const std::reference_wrapper<Counts> chosen =
        file.empty() ? own : *static_cast<Counts*>(os::map_shared_file(file.c_str(), sizeof own));
    return chosen;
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
    ++counts().commands;
    counts().work += length;
    std::int64_t seen = free_at;
    std::int64_t start = 0;
    do {
        start = std::max(seen, raw_now());
    } while (!free_at.compare_exchange_weak(seen, start + length));
    return {start, start + length};
}

// A copy or a fill moves 4 GB a second.
inline Span copy(std::size_t bytes, const std::string& kind = "copy") {
    const Span span = run(static_cast<std::int64_t>(bytes / 4000));
    if (bytes >= 1 << 20)
        note(kind + ' ' + std::to_string(span.start) + ' ' + std::to_string(span.end));
    return span;
}

inline void fill(char* to, const void* pattern, std::size_t width, std::size_t bytes) {
    std::memcpy(to, pattern, std::min(width, bytes));
    for (std::size_t done = width; done < bytes; done *= 2)
        std::memcpy(to + done, to, std::min(done, bytes - done));
}

}  // namespace simulated
