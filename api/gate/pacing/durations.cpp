#include "gate/pacing/durations.h"

#include <algorithm>

#include "gate/hash.h"
#include "gate/pacing/budget.h"

namespace divvy::gate {
namespace {

constexpr int settling_samples = 3;
constexpr Nanoseconds shortest_launch = microsecond;

// One overrun may be the OS scheduler's doing. Two, or a gross one, mean a slower kernel.
constexpr Nanoseconds least_overrun = 30 * millisecond;
constexpr Nanoseconds gross_overrun = 250 * millisecond;
// A peak falls by a factor of e in this much work that stays well below it.
constexpr Nanoseconds peak_lifetime = second;

// An end is seen some 0.1 ms late, so short launches are judged only in groups of this length.
constexpr Nanoseconds shortest_judged = 2 * millisecond;
// The fastest time creeps up by a factor of e in this much work, in case the kernel has changed.
constexpr Nanoseconds fastest_lifetime = 100 * second;

}  // namespace

// Apps launch their kernels in cycles, so the search begins where the last one ended.
void Mix::add(Kind kind, const Forecast& forecast) {
    for (std::size_t tried = 0; tried < size_; ++tried) {
        if (parts_[last_].kind == kind) {
            ++parts_[last_].count;
            return;
        }
        last_ = last_ + 1 == size_ ? 0 : last_ + 1;
    }
    if (size_ == parts_.size()) {
        unlisted_ += forecast.typical;
        return;
    }
    last_ = size_++;
    parts_[last_] = {kind, 1};
}

Forecast Durations::forecast(Kind kind) const {
    const Entry& entry = entries_[place_of(kind)];
    if (entry.kind != kind || entry.samples == 0)
        return {.typical = unknown, .longest = unknown, .is_new = entry.kind != kind};
    return {.typical = entry.typical,
            .longest = std::max(entry.typical, entry.peak),
            .is_settled = entry.lone_samples == settling_samples};
}

Forecast Durations::forecast(const Mix& mix) const {
    Forecast total{.typical = mix.unlisted(), .longest = mix.unlisted()};
    for (const auto& [kind, count] : mix.parts()) {
        const Forecast one = forecast(kind);
        total.typical += one.typical * count;
        total.longest += one.longest * count;
    }
    return total;
}

// A batch's time is divided among its kinds in proportion to their forecasts.
Durations::Finding Durations::learn(const Mix& mix, const Timing& timing) {
    const bool is_pure = mix.parts().size() == 1;
    const bool is_lone = is_pure && mix.parts()[0].count == 1 && timing.is_isolated;
    if (!is_lone && learn_new_kinds(mix, timing.duration)) return {};

    const Forecast expected = forecast(mix);
    const Nanoseconds overrun =
        timing.duration > 2 * expected.longest ? timing.duration - expected.longest : 0;
    Finding finding;
    for (const auto& [kind, count] : mix.parts()) {
        const Nanoseconds each = std::max(
            scaled(forecast(kind).typical, timing.duration, expected.typical), shortest_launch);
        Entry& entry = entry_for(kind);
        const bool is_known = entry.samples == settling_samples;
        entry.samples = std::min(entry.samples + 1, settling_samples);

        // A first launch may include compiling or loading, so the shortest time counts.
        if (is_lone && entry.lone_samples < settling_samples) {
            entry.typical = entry.lone_samples++ == 0 ? each : std::min(entry.typical, each);
            continue;
        }
        const bool is_settled = entry.lone_samples == settling_samples;
        if (is_known && (is_settled || is_pure))
            finding.longest_kernel =
                std::max(finding.longest_kernel, std::min(entry.typical, each));
        entry.typical += (each - entry.typical) / (each < entry.typical && !is_known ? 1 : 4);
        note_peak(entry, each, count, overrun);
        if (timing.is_judged) judge(entry, each, count, finding);
    }
    return finding;
}

// Kinds that were never timed share what the others leave. Says whether there were any.
bool Durations::learn_new_kinds(const Mix& mix, Nanoseconds duration) {
    Nanoseconds left = duration - mix.unlisted();
    int all = 0;
    int untimed = 0;
    for (const auto& [kind, count] : mix.parts()) {
        const Entry& entry = entry_for(kind);
        all += count;
        if (entry.samples == 0) untimed += count;
        left -= entry.typical * count;
    }
    if (untimed == 0) return false;
    for (const Mix::Part& part : mix.parts()) {
        Entry& entry = entry_for(part.kind);
        if (entry.samples != 0) continue;
        entry.samples = 1;
        entry.typical = std::max({left / untimed, duration / all / 4, shortest_launch});
    }
    return true;
}

void Durations::note_peak(Entry& entry, Nanoseconds each, int count, Nanoseconds overrun) {
    const bool has_overrun = overrun > least_overrun;
    const bool is_believed = overrun > gross_overrun || (has_overrun && entry.suspect_for > 0);
    const Nanoseconds work = std::min(each * count, peak_lifetime);
    if (is_believed || (entry.peak > 0 && each > entry.peak / 2 && !has_overrun)) {
        entry.peak = std::max(entry.peak, each);
    } else {
        entry.peak -= scaled(entry.peak, work, peak_lifetime);
    }
    if (entry.peak <= entry.typical && !is_believed && entry.suspect_for == 0) entry.peak = 0;
    entry.suspect_for =
        has_overrun ? peak_lifetime : std::max<Nanoseconds>(entry.suspect_for - work, 0);
}

void Durations::judge(Entry& entry, Nanoseconds each, int count, Finding& finding) {
    entry.unjudged_time += each * count;
    entry.unjudged_count += count;
    if (entry.unjudged_time < shortest_judged) return;

    const Nanoseconds mean = entry.unjudged_time / entry.unjudged_count;
    if (entry.fastest == 0) entry.fastest = mean;
    if (mean < entry.fastest) {
        entry.fastest -= (entry.fastest - mean) / 8;
    } else {
        entry.fastest += scaled(entry.fastest, entry.unjudged_time, fastest_lifetime);
    }
    finding.judged += entry.unjudged_time;
    finding.fastest += entry.fastest * entry.unjudged_count;
    entry.unjudged_time = entry.unjudged_count = 0;
}

Durations::Entry& Durations::entry_for(Kind kind) {
    Entry& entry = entries_[place_of(kind)];
    if (entry.kind != kind) entry = {.kind = kind};
    return entry;
}

// The kind's own entry, or a free one near it, or one that it must take over.
std::size_t Durations::place_of(Kind kind) const {
    const std::size_t home = hash_index(kind, entries_.size());
    for (std::size_t step = 0; step < 8; ++step) {
        const std::size_t place = (home + step) % entries_.size();
        if (entries_[place].kind == kind || entries_[place].kind == 0) return place;
    }
    return home;
}

}  // namespace divvy::gate
