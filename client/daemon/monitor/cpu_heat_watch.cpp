#include "daemon/monitor/cpu_heat_watch.h"

namespace divvy {
namespace {

// Tasks pause once in each second, and the samples must not always fall on the same part of that.
constexpr Seconds cpu_interval{0.62};

}  // namespace

CpuHeatWatch::CpuHeatWatch(EventLoop& loop, Log& log, WatchedInputs& inputs)
    : log_{log},
      inputs_{inputs},
      helper_{loop,
              {helper_path("divvy-sensors"), {"cpu"}},
              [this](const SensorSample& sample) { take(sample.readings); }},
      timer_{loop} {}

void CpuHeatWatch::keep_up() {
    if (!timer_.is_set() && inputs_->config.policy.max_cpu_temperature) tick();
}

void CpuHeatWatch::follow(const Plan& plan) {
    const auto part = std::ranges::find(plan.parts, cpu_resource, &PartInForce::device);
    load_ = part == plan.parts.end() ? std::nullopt
                                     : std::optional{DeviceLoad{part->present.fraction()}};
}

void CpuHeatWatch::tick() {
    if (inputs_->config.policy.max_cpu_temperature) {
        helper_.ask({});
        timer_.after(cpu_interval, [this] { tick(); });
    } else {
        helper_.stop();
    }
    if (helper_.is_overdue()) take({});
}

void CpuHeatWatch::take(const SensorReadings& readings) {
    const Targets targets = cpu_targets_of(inputs_->config.policy);
    controllers_ = next_step(controllers_, targets, readings, load_, cpu_interval);
    notices_.show(sensor_faults(controllers_, "this computer"), log_);
    if (const Shrinkage limit = tightest_of(controllers_, targets); limit != inputs_->senses.cpus)
        inputs_.edit().senses.cpus = limit;
}

}  // namespace divvy
