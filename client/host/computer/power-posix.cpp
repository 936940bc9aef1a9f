#include "host/computer/power.h"

#include "host/system/files.h"

namespace divvy {

// A mouse has a battery too, and a laptop's may drain a little while it is plugged in.
Power read_power() {
    bool has_battery = false;
    bool is_draining = false;
    bool is_plugged_in = false;
    for (const Path& supply : entries_of("/sys/class/power_supply")) {
        if (file_says(supply / "scope", "Device")) continue;
        if (file_says(supply / "type", "Battery") || file_says(supply / "type", "UPS")) {
            has_battery = true;
            is_draining = is_draining || file_says(supply / "status", "Discharging");
        } else if (file_says(supply / "online", "1")) {
            is_plugged_in = true;
        }
    }
    if (!has_battery) return Power::mains_only;
    return is_draining && !is_plugged_in ? Power::batteries : Power::mains;
}

}  // namespace divvy
