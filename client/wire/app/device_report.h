// What the probing process tells the client of each device.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/config/gpu.h"

namespace divvy {

std::string write_device_record(const Device& device);

// The probe describes a device again each time that it knows more, and may die at any point. This
// gives the last whole record of each device, in the order of their first ones.
std::vector<Device> read_device_records(std::string_view text);

}  // namespace divvy
