// Picks the bursts of launches whose end the gate has to see for itself.
//
// An app that waits right after its last launch shows the end of each burst for nothing. One that
// does something else first is charged by forecast, and some of its bursts get an event at the
// launch that was the last one the time before, to keep that forecast true.
#pragma once

#include <bit>
#include <utility>

#include "gate/system.h"

namespace divvy::gate {

class Bursts {
public:
    // `is_presumed` if the last burst is only taken to be over.
    void begin(bool is_presumed) {
        last_length_ = std::exchange(length_, 0);
        if (is_presumed) is_waited_for_ = false;
    }
    void note_wait(bool is_prompt) { is_waited_for_ = is_prompt; }
    bool is_waited_for() const { return is_waited_for_; }

    bool is_at_last_length() const { return length_ + 1 == last_length_; }
    void count_launch() { ++length_; }

    // Counts a launch, and says whether its end is to be seen. A burst behind work that was only
    // presumed to be over cannot be timed, so the next one is taken as well.
    bool is_sample(Nanoseconds now, bool is_limited, bool follows_unseen_work) {
        const Nanoseconds interval = is_limited ? 3 * millisecond : 50 * millisecond;
        if (++length_ != last_length_ || is_waited_for_ || now - sampled_at_ < interval)
            return false;
        if (!follows_unseen_work) sampled_at_ = now;
        return true;
    }

    // A driver that holds work back until a flush would idle while a first batch of very many
    // launches is filled, so a long burst begins with small ones.
    bool is_step_of_ramp() const {
        return last_length_ > 512 && length_ >= 128 && length_ <= 512 &&
               std::has_single_bit(length_);
    }

private:
    std::uint64_t length_ = 0;
    std::uint64_t last_length_ = 0;
    Nanoseconds sampled_at_ = 0;
    bool is_waited_for_ = false;
};

}  // namespace divvy::gate
