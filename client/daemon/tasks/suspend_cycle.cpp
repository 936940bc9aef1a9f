#include "daemon/tasks/suspend_cycle.h"

#include <cmath>

#include "daemon/core/clock.h"
#include "host/process/process_table.h"

namespace divvy {

void SuspendCycle::set(const std::optional<Cycle>& cycle) {
    if (std::exchange(cycle_, cycle) != cycle) step();
}

// All cycles count from the same clock, so slices with different offsets never run together.
void SuspendCycle::step() {
    const Seconds length = guest_ == Guest::none ? period : guests_period;
    if (is_frozen_ && !is_proved_) is_proved_ = is_stopped(process_.pid());
    timer_.cancel();
    bool must_freeze = false;
    if (cycle_) {
        const double phase = std::fmod(steady_clock() / length + 1 - cycle_->offset.fraction(), 1);
        must_freeze = phase >= cycle_->length.fraction();
        timer_.after(length * ((must_freeze ? 1 : cycle_->length.fraction()) - phase),
                     [this] { step(); });
    }
    if (std::exchange(is_frozen_, must_freeze) == must_freeze) return;
    if (guest_ == Guest::virtual_machine) return ask_wrapper_(must_freeze);
    // Asked to pause a container that has just finished, its wrapper would run that again.
    const Order pause = guest_ == Guest::container ? Order::pause_container : Order::freeze;
    process_.order(must_freeze ? pause : Order::thaw);
}

}  // namespace divvy
