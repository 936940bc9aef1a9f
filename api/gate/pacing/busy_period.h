// The time for which a process has had work in flight without a break, and how much of it counts.
//
// Work whose end will be seen counts until then. Other work counts for as long as it should take.
// Some drivers start nothing before a flush, so such work may yet run: that run is then prepaid.
#pragma once

#include <algorithm>

#include "gate/system.h"

namespace divvy::gate {

// An app that makes no launch for this long has paused.
inline constexpr Nanoseconds quiet_time = 200 * microsecond;

class BusyPeriod {
public:
    Nanoseconds counted_from() const { return counted_from_; }
    // When the oldest batch got to the front.
    Nanoseconds front_since() const { return front_since_; }
    Nanoseconds expected_end() const { return expected_end_; }
    // The last time at which work was known to be in flight.
    Nanoseconds confirmed_at() const { return confirmed_at_; }

    // A thread that is suspended inside the driver confirms nothing, and so soon stops counting.
    Nanoseconds counted_until(bool is_watched, Nanoseconds patience) const {
        return is_watched && prepaid_ == 0 ? confirmed_at_ + patience : expected_end_;
    }

    // The work can start at `starts_at`, which is later if another process's is still ending.
    void begin(Nanoseconds now, Nanoseconds starts_at) {
        counted_from_ = confirmed_at_ = now;
        front_since_ = expected_end_ = starts_at;
        prepaid_ = 0;
    }

    // Some drivers compute inside the call that launches.
    void note_launch(Nanoseconds entered, Nanoseconds returned, Nanoseconds typical) {
        expected_end_ = std::max(std::max(expected_end_, entered) + typical, returned);
        confirmed_at_ = returned;
    }

    void confirm(Nanoseconds now) { confirmed_at_ = now; }

    void note_progress(Nanoseconds end, Nanoseconds work_left) {
        counted_from_ = front_since_ = end;
        expected_end_ = end + work_left;
        prepaid_ = 0;
    }

    bool should_be_over(Nanoseconds now) const { return now > expected_end_; }

    // Takes unwatched work to have run as expected until now.
    void presume(Nanoseconds now) {
        prepaid_ += std::max<Nanoseconds>(std::min(now, expected_end_) - front_since_, 0);
        if (should_be_over(now)) counted_from_ = expected_end_ = now;
        front_since_ = now;
    }

    bool outlasts_prepaid(Nanoseconds now) const {
        return prepaid_ > 0 && now > expected_end_ + prepaid_;
    }
    void use_prepaid() {
        counted_from_ = expected_end_ + prepaid_;
        prepaid_ = 0;
    }

    // Leaves out the time from `since` to now, in which the work could not go on.
    void skip(Nanoseconds since, Nanoseconds now) {
        front_since_ += now - std::max(since, front_since_);
        expected_end_ += now - since;
        counted_from_ = confirmed_at_ = now;
    }

private:
    Nanoseconds counted_from_ = 0;
    Nanoseconds front_since_ = 0;
    Nanoseconds expected_end_ = 0;
    Nanoseconds confirmed_at_ = 0;
    Nanoseconds prepaid_ = 0;
};

}  // namespace divvy::gate
