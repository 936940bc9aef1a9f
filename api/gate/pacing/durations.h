// How long each kind of launch takes, learned from how long whole batches have taken.
#pragma once

#include <array>
#include <span>

#include "gate/pacing/work.h"

namespace divvy::gate {

struct Forecast {
    Nanoseconds typical = 0;
    Nanoseconds longest = 0;  // more than typical for a kind that has lately overrun
    bool is_new = false;      // never launched
    bool is_settled = false;  // timed alone a few times
};

// How many launches of each kind a batch has.
class Mix {
public:
    struct Part {
        Kind kind = 0;
        int count = 0;
    };

    void add(Kind kind, const Forecast& forecast);
    void clear() { size_ = last_ = unlisted_ = 0; }

    std::span<const Part> parts() const { return {parts_.data(), size_}; }
    // The typical time of the launches whose kinds found no place.
    Nanoseconds unlisted() const { return unlisted_; }

private:
    std::array<Part, 64> parts_{};
    std::size_t size_ = 0;
    std::size_t last_ = 0;
    Nanoseconds unlisted_ = 0;
};

class Durations {
public:
    // Long enough that nothing is queued behind a launch of a new kind.
    static constexpr Nanoseconds unknown = 15 * millisecond;

    struct Timing {
        Nanoseconds duration = 0;
        bool is_isolated = false;  // from an idle device to the end of this batch and no other
        bool is_judged = false;    // against the fastest times, to show a slowdown
    };

    struct Finding {
        Nanoseconds longest_kernel = 0;  // 0 until it is known
        Nanoseconds judged = 0;          // how long some recent launches took
        Nanoseconds fastest = 0;         // and how long they would take undisturbed
    };

    Forecast forecast(Kind kind) const;
    Forecast forecast(const Mix& mix) const;
    void note_launch(Kind kind) { entry_for(kind); }
    Finding learn(const Mix& mix, const Timing& timing);

private:
    struct Entry {
        Kind kind = 0;
        int samples = 0;
        int lone_samples = 0;
        Nanoseconds typical = 0;
        Nanoseconds peak = 0;
        Nanoseconds suspect_for = 0;  // how much more work must pass before an overrun is forgotten
        Nanoseconds fastest = 0;
        Nanoseconds unjudged_time = 0;
        int unjudged_count = 0;
    };

    bool learn_new_kinds(const Mix& mix, Nanoseconds duration);
    static void note_peak(Entry& entry, Nanoseconds each, int count, Nanoseconds overrun);
    static void judge(Entry& entry, Nanoseconds each, int count, Finding& finding);
    Entry& entry_for(Kind kind);
    std::size_t place_of(Kind kind) const;

    std::array<Entry, 4096> entries_{};
};

}  // namespace divvy::gate
