// What divvy-sensors and divvy-gpu-use print, and what the first is asked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/state/sensors.h"

namespace divvy {

struct SensorRequest {
    bool lets_sleep = false;   // the card has no task and no display
    bool wants_power = false;  // as exactly as it can be had
    bool wants_use = false;    // by each program, which costs more than all the rest
};

// One line.
std::string write_sensor_request(const SensorRequest& request);
SensorRequest read_sensor_request(std::string_view line);

std::string write_sensor_sample(const SensorSample& sample);
// Takes the whole records off the front of `output`.
std::vector<SensorSample> take_sensor_samples(std::string& output);

}  // namespace divvy
