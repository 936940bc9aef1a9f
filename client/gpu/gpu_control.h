// The client's side of the gate on one GPU: it sets each lane's budget, and reads back what was
// used and which mechanisms have proved themselves.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "gate/control_page.h"
#include "gpu/share_meter.h"
#include "model/gpu.h"
#include "model/gpu_report.h"
#include "model/plan.h"
#include "model/result.h"

namespace divvy {

class GpuControl {
public:
    static Result<std::unique_ptr<GpuControl>> create(const Gpu& gpu);
    ~GpuControl();
    GpuControl(const GpuControl&) = delete;
    GpuControl& operator=(const GpuControl&) = delete;

    // Gives a task that is about to start a seat, and returns the environment that leads its gate
    // there.
    Result<std::map<std::string, std::string>> admit(const TaskId& task, const GpuSeat& seat);

    // Takes effect at the task's next launch.
    void adjust(const TaskId& task, const GpuSeat& seat);

    void release(const TaskId& task);

    // Otherwise the gates only measure.
    void set_enforcing(bool enforcing);

    // To be called about once a second while tasks run.
    void sample();

    // Of the whole GPU, over the last few seconds, by the tasks of that slice. Absent until a gate
    // has reported work in it, as an app without one may be using the GPU unseen.
    std::optional<Share> measured(const std::string& slice_owner) const;

    Enforcement proved(const TaskId& task) const;

private:
    struct LaneUse {
        std::optional<Lane> lane;
        std::int64_t counted = 0;  // how much of its busy time a meter has seen
    };

    GpuControl(Gpu gpu, int file, gate::ControlPage* page)
        : gpu_{std::move(gpu)}, file_{file}, page_{page} {}

    int lane_index(const Lane& lane, const TaskId& asking);

    Gpu gpu_;
    int file_;
    gate::ControlPage* page_;
    struct Seated {
        int seat = 0;
        int lane = 0;
    };
    std::map<TaskId, Seated> seats_;
    std::array<LaneUse, gate::max_seats> lanes_;
    std::map<std::string, ShareMeter> meters_;
};

}  // namespace divvy
