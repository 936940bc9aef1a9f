// The settings of the GPU behind the test drivers, and what it leaves for tests to read.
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
#include <string>

#include "os.h"

namespace simulated {

using os::raw_now;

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
    std::atomic<std::int64_t> events;    // made by OpenCL, or recorded in CUDA
    std::atomic<std::int64_t> markers;
    std::atomic<std::int64_t> flushes;        // cuStreamQuery is CUDA's
    std::atomic<std::int64_t> queries;        // of an event's status
    std::atomic<std::int64_t> work;           // the commands' nanoseconds on the GPU
    std::atomic<std::int64_t> foreign_calls;  // on an OpenCL queue that another thread has made
    std::atomic<std::int64_t> overrun;        // of work computed in a launch, for lack of a CPU
};

inline Counts& counts() {
    static Counts own;
    static const std::string file = setting("TEST_COUNTS");
    static const std::reference_wrapper<Counts> chosen =
        file.empty() ? own : *static_cast<Counts*>(os::map_shared_file(file.c_str(), sizeof own));
    return chosen;
}

inline void fill(char* to, const void* pattern, std::size_t width, std::size_t bytes) {
    std::memcpy(to, pattern, std::min(width, bytes));
    for (std::size_t done = width; done < bytes; done *= 2)
        std::memcpy(to + done, to, std::min(done, bytes - done));
}

}  // namespace simulated
