#include "host/computer/power.h"

#include "host/system/files.h"
#include "model/base/text.h"

namespace divvy {

// A mouse has a battery too, and a laptop's may drain a little while it is plugged in.
Power read_power() {
    bool has_battery = false;
    bool is_draining = false;
    bool is_plugged_in = false;
    for (const Path& supply : entries_of("/sys/class/power_supply")) {
        const auto says = [&](const char* name, std::string_view word) {
            return trim(read_file(supply / name).value_or("")) == word;
        };
        if (says("scope", "Device")) continue;
        if (says("type", "Battery") || says("type", "UPS")) {
            has_battery = true;
            is_draining = is_draining || says("status", "Discharging");
        } else if (says("online", "1")) {
            is_plugged_in = true;
        }
    }
    if (!has_battery) return Power::mains_only;
    return is_draining && !is_plugged_in ? Power::batteries : Power::mains;
}

}  // namespace divvy
