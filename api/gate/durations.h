// How long each kind of launch takes, learned from how long it has taken.
#pragma once

#include <array>
#include <bit>

#include "gate/system.h"

namespace divvy::gate {

// One kernel or one way of copying, at about one size.
using Kind = std::uint64_t;

inline Kind kind_of(const void* kernel, std::uint64_t size) {
    return reinterpret_cast<std::uintptr_t>(kernel) * 64 + std::bit_width(size) + 1;
}

class Durations {
public:
    // Long enough that a launch of a new kind goes alone.
    static constexpr Nanoseconds unknown = 15 * millisecond;

    struct Lesson {
        Nanoseconds usual = 0;    // 0 until it is known
        Nanoseconds judged = 0;   // how long some recent launches took
        Nanoseconds fastest = 0;  // and how long they would take undisturbed
    };

    Nanoseconds expected(Kind kind) const;
    // Only an `is_exact` duration is judged.
    Lesson learn(Kind kind, Nanoseconds duration, bool is_exact);

private:
    struct Entry {
        Kind kind = 0;
        int samples = 0;
        Nanoseconds typical = 0;
        Nanoseconds fastest = 0;
        Nanoseconds unjudged_time = 0;
        int unjudged_count = 0;
    };

    static void judge(Entry& entry, Lesson& lesson);
    std::size_t place_of(Kind kind) const;

    std::array<Entry, 2048> entries_{};
};

}  // namespace divvy::gate
