// Asking OpenCL drivers about their devices. Drivers crash and hang, so only a child process of
// the client calls this.
#pragma once

#include <functional>
#include <string_view>

#include "model/gpu.h"

namespace divvy {

// The `probe_failure` of a device while it is being asked.
inline constexpr std::string_view probe_under_way = "under way";

// Lists the devices from position `first` on, and then questions each. `report` is called each time
// that more is known of one. Without an ICD loader there are no devices.
void probe_opencl(int first, const std::function<void(const OpenClDevice&)>& report);

}  // namespace divvy
