// Deals with GPU tasks that have ended badly: it tries them again, or has them reported.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "daemon/core/store.h"
#include "daemon/gpu/device_watch.h"
#include "daemon/gpu/watchdog.h"
#include "state/gpu/fallback.h"

namespace divvy {

class GpuFailures {
public:
    // A try whose processes are gone. The task's progress is still that at which it ended.
    struct Ending {
        Placement placement;
        Seconds started_at{};  // on the monotonic clock
        TaskFailure failure;
        bool has_lost_gpu = false;
    };

    struct Runner {
        std::function<std::vector<Run>()> runs;
        std::function<void(const TaskId&, const TaskFailure&)> fail;
    };

    GpuFailures(Context& context, Store& store, Enforcer& enforcer, Watchdog& watchdog,
                DeviceWatch& devices, Runner runner)
        : context_{context},
          store_{store},
          enforcer_{enforcer},
          watchdog_{watchdog},
          devices_{devices},
          runner_{std::move(runner)} {}

    void note_hang(const Placement& placement, const std::string& cause);

    // The task waits until it is known whether its GPU is still there, and whether others on it
    // have ended too.
    void note_failure(const Ending& ending);

    void note_success(const Placement& placement, const Gpu& gpu);

private:
    // The tries that have ended on one GPU at about the same time.
    struct Incident {
        explicit Incident(EventLoop& loop) : timer{loop} {}

        std::vector<Ending> endings;
        Timer timer;
        Seconds began_at = steady_clock();
    };

    void close_incident(const std::string& gpu_id);
    void judge(const std::string& gpu_id, std::vector<Ending> endings);
    bool is_aftermath(const Ending& ending) const;
    void judge_shared_loss(const std::vector<Ending>& endings, const Gpu& gpu);
    void strike(const Placement& placement, const Gpu& gpu, Strike kind, const std::string& cause);
    void retry_or_fail(const Ending& ending, const Gpu& gpu);
    void prepare_slot(const Ending& ending, const NextTry& next);
    void rewind(const TaskId& id);

    Context& context_;
    Store& store_;
    Enforcer& enforcer_;
    Watchdog& watchdog_;
    DeviceWatch& devices_;
    Runner runner_;
    std::map<std::string, Incident> incidents_;  // by GPU
    std::map<std::string, Seconds> struck_at_;   // by GPU, on the monotonic clock
};

}  // namespace divvy
