// Finds hung kernels, and brings their GPU and their app back into use.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "daemon/gpu/enforcer.h"
#include "state/gpu/suspects.h"

namespace divvy {

inline constexpr const char* lost_gpu = "the GPU was lost";

class Watchdog {
public:
    struct Hang {
        TaskId task;
        std::string cause;
    };

    Watchdog(Context& context, Enforcer& enforcer) : context_{context}, enforcer_{enforcer} {}

    // To be called about once a second. Names each task that has lost its GPU, but of hung ones at
    // most one on each GPU, as the others may only be queued behind it.
    std::vector<Hang> find_hangs(std::span<const Run> runs);

    // Counts a task's hang or lost device against its app. Gives a sentence on what follows for the
    // app, after a space, or nothing.
    std::string strike(const Placement& placement, Strike kind);
    void note_shared_loss(const Gpu& gpu);
    // Keeps new tasks off the GPU until a fresh process has run a kernel on it.
    void probe(const std::string& gpu_id);
    void note_success(const Placement& placement);
    // Ends the pauses and quarantines of the project's apps.
    void forgive(const Project& project);

private:
    struct Probe {
        explicit Probe(EventLoop& loop) : timer{loop} {}

        std::optional<ChildProcess> process;
        std::optional<Watch> output_watch;
        std::string output;
        Timer timer;
        int failures = 0;
    };

    HangRecord record_of(const Placement& placement) const;
    std::optional<std::string> overrun_of(const Run& run, std::span<const Run> runs,
                                          Seconds executing_for) const;
    void save();
    void probe_later(const std::string& id, Seconds pause);
    void start_probe(const Gpu& gpu);
    void end_probe(const Gpu& gpu);

    Context& context_;
    Enforcer& enforcer_;
    // On the monotonic clock: no kernel of the task counts as executing before this.
    std::map<TaskId, Seconds> excused_until_;
    Seconds looked_at_{};
    std::map<std::string, Probe> probes_;
};

}  // namespace divvy
