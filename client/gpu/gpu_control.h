// The client's side of the gate on one GPU: it sets each lane's budget, and reads back what was
// used and which mechanisms have proved themselves.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "gate/control_page.h"
#include "gpu/share_meter.h"
#include "gpu/shared_memory.h"
#include "host/process/child_process.h"
#include "model/plan/gpu_report.h"
#include "model/plan/plan.h"

namespace divvy {

// What the gates in a task's processes have found.
struct GateStatus {
    Enforcement proved;
    bool has_reported_in = false;
    bool lost_device = false;
    std::optional<Seconds> longest_kernel;
    // The latest time, on the monotonic clock, at which the oldest running launch can have started.
    // In a long batch that may lie in the future.
    std::optional<Seconds> executing_since;
    std::vector<int> busy_pids;
};

struct Slowdown {
    Seconds taken{};
    Seconds fastest{};
};

class GpuControl {
public:
    static Result<GpuControl> create(const Gpu& gpu);

    // Gives a task that is about to start an entry in the control page, and returns the environment
    // by which its gate finds that.
    Result<Environment> admit(const TaskId& task, const GpuAssignment& assignment);
    // Takes effect at the task's next launch.
    void adjust(const TaskId& task, const GpuAssignment& assignment);
    void release(const TaskId& task);
    void follow(const GpuPlan& plan);

    // To be called about once a second while tasks run.
    void sample();

    // The share of the whole GPU that the slice's tasks used in the last few seconds. Absent until
    // a gate has reported work, as an app without one may be using the GPU unseen.
    std::optional<Share> measured(const std::string& slice_owner) const;
    GateStatus status_of(const TaskId& task) const;
    // The kernels' times since the last call, once there are enough of them to judge by.
    std::optional<Slowdown> take_slowdown();

private:
    struct LaneUse {
        std::optional<Lane> lane;
        gate::Nanoseconds counted = 0;  // how much of its busy time a meter has seen
    };
    struct Assigned {
        int seat = 0;
        std::optional<int> lane;
        EnforceWith mechanism = EnforceWith::time_gate;
    };

    GpuControl(Gpu gpu, SharedMemory memory);
    int lane_index(const Lane& lane, const TaskId& asking);

    Gpu gpu_;
    SharedMemory memory_;
    gate::ControlPage* page_;
    std::map<TaskId, Assigned> assignments_;
    std::array<LaneUse, gate::max_seats> lanes_;
    std::map<std::string, ShareMeter> meters_;
};

}  // namespace divvy
