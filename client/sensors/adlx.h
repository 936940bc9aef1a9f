// An AMD card's power on Windows, which only AMD's own library tells.
#pragma once

#include <optional>
#include <string>

#include "gpu/driver_calls.h"

namespace divvy {

// What it has opened stays so for as long as the process lives.
class AdlxCard {
public:
    // `instance_id` is Windows' name for the device, as in "PCI\\VEN_1002&DEV_73BF&...".
    AdlxCard(const DriverCalls& adlx, const std::string& instance_id);

    std::optional<double> watts() const;

private:
    void* monitoring_ = nullptr;
    void* gpu_ = nullptr;
};

}  // namespace divvy
