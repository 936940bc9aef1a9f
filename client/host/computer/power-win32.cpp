#include "host/computer/power.h"

#include "host/system/win32.h"

namespace divvy {

Power read_power() {
    SYSTEM_POWER_STATUS status{};
    if (GetSystemPowerStatus(&status) == 0 || status.BatteryFlag == BATTERY_FLAG_NO_BATTERY)
        return Power::mains_only;
    return status.ACLineStatus == AC_LINE_OFFLINE ? Power::batteries : Power::mains;
}

}  // namespace divvy
