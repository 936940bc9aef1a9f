#include "gate/durations.h"

#include <algorithm>

namespace divvy::gate {
namespace {

constexpr int settling_samples = 3;

// An end is seen some 0.1 ms late, so short launches are judged only in groups of this length.
constexpr Nanoseconds shortest_judged = 2 * millisecond;

// The fastest time creeps up by a factor of e in this much work, in case the kernel has changed.
constexpr double fastest_lifetime = 100.0 * second;

}  // namespace

Nanoseconds Durations::expected(Kind kind) const {
    const Entry& entry = entries_[place_of(kind)];
    return entry.kind == kind ? entry.typical : unknown;
}

Durations::Lesson Durations::learn(Kind kind, Nanoseconds duration, bool is_exact) {
    duration = std::max(duration, microsecond);
    Entry& entry = entries_[place_of(kind)];
    if (entry.kind != kind) entry = {.kind = kind, .typical = duration};

    // A first launch may include compiling or loading.
    if (entry.samples < settling_samples) {
        ++entry.samples;
        entry.typical = std::min(entry.typical, duration);
        return {};
    }
    Lesson lesson{.usual = std::min(entry.typical, duration)};
    entry.typical += (duration - entry.typical) / 4;
    if (!is_exact) return lesson;
    entry.unjudged_time += duration;
    ++entry.unjudged_count;
    if (entry.unjudged_time >= shortest_judged) judge(entry, lesson);
    return lesson;
}

void Durations::judge(Entry& entry, Lesson& lesson) {
    const Nanoseconds mean = entry.unjudged_time / entry.unjudged_count;
    if (entry.fastest == 0) entry.fastest = mean;
    if (mean < entry.fastest) {
        entry.fastest -= (entry.fastest - mean) / 8;
    } else {
        const double age = static_cast<double>(entry.unjudged_time) / fastest_lifetime;
        entry.fastest += static_cast<Nanoseconds>(age * static_cast<double>(entry.fastest));
    }
    lesson.judged = entry.unjudged_time;
    lesson.fastest = entry.fastest * entry.unjudged_count;
    entry.unjudged_time = entry.unjudged_count = 0;
}

// The kind's own entry, or a free one near it, or one that it must take over.
std::size_t Durations::place_of(Kind kind) const {
    const std::size_t home = (kind * 0x9E3779B97F4A7C15 >> 32) % entries_.size();
    for (std::size_t step = 0; step < 8; ++step) {
        const std::size_t place = (home + step) % entries_.size();
        if (entries_[place].kind == kind || entries_[place].kind == 0) return place;
    }
    return home;
}

}  // namespace divvy::gate
