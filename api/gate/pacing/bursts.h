// Picks the bursts of launches whose end the gate must time with an event of its own.
//
// An app that waits right after its last launch reveals the end of each burst at no cost. One that
// does something else first is charged by forecast. To keep that forecast true, some of its bursts
// get an event at the launch that ended the burst before.
#pragma once

#include <bit>
#include <utility>

#include "gate/system.h"

namespace divvy::gate {

class Bursts {
public:
    // At a launch on an idle device, or after a pause with work still in flight.
    void begin(bool is_idle) {
        last_length_ = std::exchange(length_, 0);
        began_idle_ = is_idle;
        if (!is_idle) is_waited_for_ = false;
    }
    void note_wait(bool is_prompt) { is_waited_for_ = is_prompt; }
    bool is_waited_for() const { return is_waited_for_; }

    bool is_at_last_length() const { return length_ + 1 == last_length_; }
    void count_launch() { ++length_; }

    // Counts a launch, and says whether its end is to be seen. A burst behind other work cannot be
    // timed, so if seeing its end has left the device idle, the next one is taken as well.
    bool is_sample(Nanoseconds now, bool is_limited) {
        const Nanoseconds interval = is_limited ? 3 * millisecond : 50 * millisecond;
        const bool is_due = now - sampled_at_ >= interval || (began_idle_ && !was_timed_);
        if (++length_ != last_length_ || is_waited_for_ || !is_due) return false;
        sampled_at_ = now;
        was_timed_ = began_idle_;
        return true;
    }

    // A driver that holds work back until a flush would idle while a first batch of very many
    // launches is filled, so a long burst begins with small ones.
    bool is_step_of_ramp() const {
        return began_idle_ && last_length_ > 512 && length_ >= 128 && length_ <= 512 &&
               std::has_single_bit(length_);
    }

private:
    std::uint64_t length_ = 0;
    std::uint64_t last_length_ = 0;
    Nanoseconds sampled_at_ = 0;
    bool began_idle_ = false;
    bool was_timed_ = false;
    bool is_waited_for_ = false;
};

}  // namespace divvy::gate
