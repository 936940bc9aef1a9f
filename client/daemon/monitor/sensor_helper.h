// One process that reads sensors for the client, which never waits for it.
#pragma once

#include <functional>
#include <optional>

#include "host/process/child_process.h"
#include "net/event_loop.h"
#include "wire/app/sensor_report.h"

namespace divvy {

class SensorHelper {
public:
    SensorHelper(EventLoop& loop, ChildProcess::Launch launch,
                 std::function<void(const SensorSample&)> on_sample)
        : loop_{loop}, launch_{std::move(launch)}, on_sample_{std::move(on_sample)} {}
    SensorHelper(const SensorHelper&) = delete;
    ~SensorHelper() { stop(); }

    // Starts it if need be, and replaces one that hangs or has died, ever more seldom.
    void keep_running();
    // The same, and asks for a sample unless one is still to come.
    void ask(const SensorRequest& request);
    void stop();

    // It has not answered for a few seconds, or is not there to.
    bool is_overdue() const;

private:
    void hear();
    void give_up();

    EventLoop& loop_;
    ChildProcess::Launch launch_;
    std::function<void(const SensorSample&)> on_sample_;
    std::optional<ChildProcess> process_;
    std::optional<Watch> watch_;
    std::string output_;
    Seconds heard_at_{};
    Seconds next_start_{};
    int failures_ = 0;
    bool is_asked_ = false;
};

}  // namespace divvy
