// The targets for heat, power and noise, and the limit that their controllers come to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/config/policy.h"
#include "model/plan/senses.h"
#include "model/state/sensors.h"
#include "plan/senses/controller.h"

namespace divvy {

using Targets = std::map<Quantity, double>;
using Controllers = std::map<Quantity, Controller>;

Targets targets_of(const GpuSettings& settings);
Targets cpu_targets_of(const Policy& policy);

// One step of a controller for each target. Those of other quantities are dropped.
Controllers next_step(const Controllers& controllers, const Targets& targets,
                      const SensorReadings& readings, const std::optional<DeviceLoad>& load,
                      Seconds passed);

Controllers after_sleep(const Controllers& controllers, const Targets& targets, Seconds passed);

Shrinkage tightest_of(const Controllers& controllers, const Targets& targets);

// "the GPU is held to 70 °C"
std::string reason_for(Quantity quantity, double target);

// A sentence for each target whose sensor is missing or has failed, or that leaves no room for
// any work. `device` is as in "ATI 0".
std::vector<std::string> sensor_faults(const Controllers& controllers, const std::string& device);

std::string_view option_for(Quantity quantity);
std::optional<double> reading_of(const SensorReadings& readings, Quantity quantity);

}  // namespace divvy
