// What the parts of the CUDA test driver share.
#pragma once

#include <map>
#include <mutex>

#include "gate/cuda/driver.h"
#include "simulated_gpu.h"
#include "simulated_work.h"

namespace test_cuda {

using divvy::gate::cuda::Address;
using divvy::gate::cuda::Handle;
using divvy::gate::cuda::LaunchConfig;
using divvy::gate::cuda::Resource;
using divvy::gate::cuda::Status;

inline constexpr int all_sms = 132;
inline constexpr Status invalid = 1;
inline constexpr Status not_found = 500;

struct Context {
    int device = 0;
    int sms = all_sms;
    bool is_destroyed = false;
    bool is_green = false;
};

struct Kernel {
    std::string name;
    Address out;
    int iterations;
};

// Streams are never freed.
struct Stream {
    bool is_blocking = true;
    simulated::Queue commands;
    std::atomic<Context*> context = nullptr;  // of its latest command
    std::atomic<bool> is_destroyed = false;
    std::vector<Kernel>* capture = nullptr;
};

struct Process {
    std::array<Context, 2> primaries{Context{0}, Context{1}};
    int mps_sms = all_sms;
    Stream legacy_stream;
    std::mutex mutex;
    std::vector<Stream*> streams;
    std::map<Address, std::size_t> allocations;
    std::atomic<int> captures = 0;
    std::atomic<bool> is_capture_spoiled = false;
};

struct Thread {
    std::vector<Context*> contexts{nullptr};
    int capture_mode = 0;
    Stream& stream = *new Stream;
};

// It is never destroyed, as other threads may call while the process exits.
inline Process& process() {
    static const std::reference_wrapper<Process> only = *new Process;
    return only;
}

inline Thread& thread() {
    static thread_local Thread own;
    return own;
}

inline Context& current() {
    return *thread().contexts.back();
}

template <class T, class Value>
Status answer(T* out, Value value) {
    *out = value;
    return 0;
}

}  // namespace test_cuda
