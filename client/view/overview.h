// A client at one moment, as `divvycmd top` shows it.
#pragma once

#include <string>
#include <vector>

#include "model/plan/explanation.h"
#include "model/plan/gpu_report.h"
#include "model/state/message.h"

namespace divvy {

struct ActivityMode {
    std::string activity;  // "computing", "gpu" or "network"
    std::string mode;      // "always", "auto" or "never"
    Seconds lasts{};       // 0 if it is not temporary
    bool is_suspended = false;
};

struct TaskStatus {
    TaskExplanation task;
    double fraction_done = 0;
};

struct Overview {
    std::vector<ActivityMode> modes;
    std::vector<GpuReport> gpus;
    std::vector<TaskStatus> tasks;  // those that run, then those that wait, then the rest
    std::vector<Message> messages;  // the latest, oldest first
};

}  // namespace divvy
