// Finds hung kernels, and brings their GPU back into use.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/core/store.h"
#include "daemon/gpu/enforcer.h"
#include "state/gpu/hang_finder.h"
#include "state/gpu_check.h"

namespace divvy {

class Watchdog {
public:
    Watchdog(EventLoop& loop, Log& log, Store& store, const Inputs& inputs,
             const Enforcer& enforcer)
        : loop_{loop}, log_{log}, store_{store}, inputs_{inputs}, enforcer_{enforcer} {}

    // To be called about once a second. Names each task that has lost its GPU or is hung.
    std::map<TaskId, GpuFault> find_faults(std::span<const Run> runs);

    // No new task starts on the GPU until a fresh process has run a kernel on it.
    void probe(const std::string& gpu_id);

private:
    struct Probe {
        explicit Probe(EventLoop& loop) : timer{loop} {}

        std::optional<ChildProcess> process;
        std::optional<Watch> output_watch;
        std::string output;
        Timer timer;
        int failures = 0;
    };

    void probe_later(const std::string& id, Seconds pause);
    void start_probe(const Gpu& gpu);
    void end_probe(const Gpu& gpu);
    void end_recovery(const std::string& id);

    EventLoop& loop_;
    Log& log_;
    Store& store_;
    const Inputs& inputs_;
    const Enforcer& enforcer_;
    HangFinder hangs_;
    std::map<std::string, Probe> probes_;
};

}  // namespace divvy
