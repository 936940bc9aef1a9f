#include "plan/senses/controller.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace divvy {
namespace {

// A counter of energy gives its first power only at its second reading.
constexpr Seconds wait_for_reading{4};
constexpr Seconds longest_step{2};
// So little is not worth the stutter of its kernels, and the tasks are suspended instead.
constexpr double least_share = 0.02;
constexpr double least_cpu_share = 0.05;
// How far the share may run ahead of what is in use.
constexpr double lead = 0.1;

// In parts of the device, and for each degree off the target. They suit cards that full load heats
// by 30 to 70 degrees, with time constants of 4 to 90 s.
constexpr double proportional_gain = 0.035;
constexpr double gain_above_target = 0.06;
constexpr double rise_per_second = 0.012;
constexpr double fall_per_second = 0.02;
// The integral rests while the reading's trend would reach the target within this time.
constexpr double horizon_seconds = 20;

// A fan curve adds about three points for each degree. A CPU's reading follows its load within a
// second, and swings with each pause of the tasks.
double units_per_degree(Quantity quantity) {
    if (quantity == Quantity::fan) return 3;
    return quantity == Quantity::cpu_temperature ? 4 : 1;
}

// An app that idles by itself is not held by a limit above its use, so near the target that use is
// where the limit has to begin.
double in_use(const DeviceLoad& load, bool is_near_target) {
    return is_near_target && load.measured ? std::min(load.allowed, *load.measured + lead / 2)
                                           : load.allowed;
}

// A PI controller. Its integral stays low while the device is far below the target, so that the
// share falls before a fast card gets there.
void follow_heat(Controller& controller, double error, double slope, const ControlInput& input,
                 bool is_first) {
    const double seconds = input.passed.count();
    if (input.load) {
        const double ahead = error - horizon_seconds * slope;
        if (error > 0 && ahead > 0)
            controller.integral += rise_per_second * seconds * std::min(error, ahead);
        if (error < 0 && ahead < 0)
            controller.integral += fall_per_second * seconds * std::max(error, ahead);
        const double ceiling = std::min(1.0, in_use(*input.load, error <= 2) + lead) -
                               0.7 * proportional_gain * std::max(error, 0.0);
        controller.integral =
            std::max(0.0, is_first ? ceiling : std::min(controller.integral, ceiling));
    }
    controller.share = controller.integral + proportional_gain * error +
                       gain_above_target * std::min(0.0, error + 1);
}

// Power follows the share at once, so an integral is enough. Errors of changing sign are noise.
void follow_power(Controller& controller, double error, const ControlInput& input, bool is_first) {
    constexpr double first_share = 0.25;
    constexpr double least_for_slope = 0.05;
    if (is_first) controller.share = input.load ? input.load->allowed : error < 0 ? 0 : first_share;
    if (!input.load) return;
    const bool is_over = error < -0.03 * input.target && controller.last_error < 0;
    const double share = std::min(controller.share, in_use(*input.load, is_over) + lead);
    const double watts_per_share =
        std::max(*controller.smoothed, input.target / 2) / std::max(share, least_for_slope);
    const double gain = error * controller.last_error > 0 || is_first ? 0.6 : 0.3;
    controller.share = share + gain * std::min(1.0, input.passed.count()) * error / watts_per_share;
    controller.integral = controller.share;
}

// Before any share has proved safe, the controller's own guess at it has to serve. None is safe
// under a target that is now below the last reading.
void hold_safe_share(Controller& controller, double target) {
    constexpr double least_guess = 0.25;
    controller.share =
        std::min(controller.share,
                 controller.safe_share.value_or(std::max(controller.integral, least_guess)));
    if (target < controller.target && target < controller.smoothed) controller.share = 0;
}

}  // namespace

bool Controller::lacks_sensor() const {
    return !smoothed && unread > wait_for_reading;
}

bool Controller::has_lost_sensor() const {
    return smoothed && unread > wait_for_reading;
}

Share Controller::limit() const {
    constexpr int steps = 400;
    return is_paused ? Share{} : Share::ratio(std::lround(share * steps), steps);
}

Share settled_share(Quantity quantity, double allowed) {
    if (quantity == Quantity::cpu_temperature) allowed = std::max(allowed, least_cpu_share);
    return Controller{.share = std::min(allowed, 1.0), .is_paused = allowed < least_share}.limit();
}

// A sleeping card cools, but will draw as much power as before once it wakes.
std::optional<Controller> after_sleep(Controller controller, Quantity quantity,
                                      const ControlInput& input) {
    constexpr Seconds time_to_cool{600};
    if (!controller.is_paused) return controller;
    controller.paused_for += input.passed;
    const bool has_cooled = quantity != Quantity::power && controller.paused_for > time_to_cool;
    return has_cooled || input.target > controller.target ? std::nullopt
                                                          : std::optional{controller};
}

Controller next_step(Controller controller, Quantity quantity, const ControlInput& input) {
    if (!input.reading) {
        controller.unread += input.passed;
        if (controller.has_lost_sensor()) hold_safe_share(controller, input.target);
        if (quantity == Quantity::cpu_temperature)
            controller.share = std::max(controller.share, least_cpu_share);
        return controller;
    }
    ControlInput step = input;
    step.passed = std::clamp(input.passed, Seconds{0.1}, longest_step);
    if (controller.is_paused && !step.load) step.load = DeviceLoad{0};
    const bool is_first = !controller.smoothed;
    const bool is_cpu = quantity == Quantity::cpu_temperature;
    const double before = controller.smoothed.value_or(*input.reading);
    controller.smoothed = std::lerp(before, *input.reading, is_cpu ? 0.3 : 0.5);
    controller.unread = {};
    if (std::exchange(controller.target, input.target) > input.target)
        controller.safe_share.reset();

    const double scale = quantity == Quantity::power ? 1 : units_per_degree(quantity);
    const double error = (input.target - (is_cpu ? *controller.smoothed : *input.reading)) / scale;
    const double slope = (*controller.smoothed - before) / step.passed.count() / scale;
    if (quantity == Quantity::power) {
        follow_power(controller, error, step, is_first);
    } else {
        follow_heat(controller, error, slope, step, is_first);
    }
    controller.last_error = error;
    controller.share = std::clamp(controller.share, is_cpu ? least_cpu_share : 0, 1.0);
    controller.is_paused = controller.share < (controller.is_paused ? 2 : 1) * least_share;
    controller.paused_for = controller.is_paused ? controller.paused_for + input.passed : Seconds{};

    // A share is safe once the reading has come to rest under it, at or below the target.
    const bool is_steady =
        quantity == Quantity::power ? error > -0.03 * input.target : error >= 0 && slope < 0.01;
    if (step.load && is_steady) {
        const double held = std::min(controller.share, step.load->allowed);
        const double known = controller.safe_share.value_or(std::min(held, controller.integral));
        controller.safe_share = std::lerp(known, held, held < known ? 0.3 : 0.05);
    }
    return controller;
}

}  // namespace divvy
