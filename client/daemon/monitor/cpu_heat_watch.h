// Reads the CPUs' temperature while <max_cpu_temperature> is set, and limits CPU tasks by it.
#pragma once

#include "daemon/core/inputs.h"
#include "daemon/monitor/sensor_helper.h"
#include "daemon/monitor/sensor_notices.h"
#include "plan/senses/targets.h"

namespace divvy {

class CpuHeatWatch {
public:
    CpuHeatWatch(EventLoop& loop, Log& log, WatchedInputs& inputs);

    // To be called before each plan, and after it.
    void keep_up();
    void follow(const Plan& plan);

private:
    void tick();
    void take(const SensorReadings& readings);

    Log& log_;
    WatchedInputs& inputs_;
    SensorHelper helper_;
    Timer timer_;
    Controllers controllers_;
    SensorNotices notices_;
    std::optional<DeviceLoad> load_;
};

}  // namespace divvy
