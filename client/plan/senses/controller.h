// Holds one reading to a target, by moving the part of the time that BOINC has.
#pragma once

#include <optional>

#include "model/base/units.h"

namespace divvy {

enum class Quantity { temperature, power, fan, cpu_temperature };

// What BOINC's tasks have been given of the device, and what they were measured to use of late.
struct DeviceLoad {
    double allowed = 1;
    std::optional<double> measured;
};

struct ControlInput {
    double target = 0;
    std::optional<double> reading;
    std::optional<DeviceLoad> load;  // absent while no task computes
    Seconds passed{};
};

struct Controller {
    double share = 1;
    double integral = 0;             // the share that would be given with the reading on target
    std::optional<double> smoothed;  // the reading; absent until there has been one
    std::optional<double> safe_share;
    double last_error = 0;
    double target = 0;
    Seconds paused_for{};
    Seconds unread{};  // since the last reading
    bool is_paused = false;

    // The sensor has never answered, so nothing is held.
    bool lacks_sensor() const;
    // It has ceased to answer, so the last safe share holds.
    bool has_lost_sensor() const;
    // In steps, so that not every reading calls for a new plan.
    Share limit() const;
};

// To be called about once a second.
Controller next_step(Controller controller, Quantity quantity, const ControlInput& input);

// In place of that step, for a device that sleeps. Absent where it has to begin afresh, as its
// tasks may now have room and nothing else would wake it.
std::optional<Controller> after_sleep(Controller controller, Quantity quantity,
                                      const ControlInput& input);

// The limit that a controller comes to, if the target allows that part of the time.
Share settled_share(Quantity quantity, double allowed);

}  // namespace divvy
