#include "plan/senses/yielding.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace divvy {
namespace {

using Stage = Yielding::Stage;

// Each pair has where a kind of use begins, and where it has ended.
constexpr double light_begins = 0.06;
constexpr double light_ends = 0.04;
constexpr double game_begins = 0.4;
constexpr double game_ends = 0.3;
constexpr double margin = 0.1;
constexpr double step = 0.05;

// The first sample of a trial may still be of the time before it.
constexpr Seconds trial_length{1.5};
// This bridges a loading screen. A program that has only just begun is given less.
constexpr Seconds longest_hold{10};
constexpr Seconds clearance{300};
constexpr std::size_t samples_kept = 4;

void begin(Yielding& yielding, Stage stage, Seconds now) {
    yielding.stage = stage;
    yielding.since = yielding.seen_at = now;
    yielding.recent.clear();
    yielding.samples.clear();
    yielding.demand = 0;
}

// It follows the recent peak, but not down by a single step.
void leave_room_for(Yielding& yielding, double level, Seconds now) {
    std::erase_if(yielding.recent,
                  [&](const Yielding::Level& each) { return now - each.time > longest_hold; });
    yielding.recent.push_back({now, std::min(level, game_begins)});
    const double peak = std::ranges::max(yielding.recent, {}, &Yielding::Level::level).level;
    if (peak > yielding.demand + step / 2 || peak < yielding.demand - 1.5 * step)
        yielding.demand = step * std::round(peak / step);
}

// A driver gives each process with work a time slice, so each of a game's frames is drawn out by
// its rivals, and by a fifth more for the switches. Beside light use, tasks have work one at a
// time.
bool may_be_starved(const Yielding& yielding, double compute, int tasks, Seconds now) {
    const bool is_cleared = now < yielding.cleared_until &&
                            yielding.program == yielding.cleared_program &&
                            compute < yielding.cleared_use + step;
    const int rivals = yielding.stage == Stage::light ? 1 : std::max(tasks, 1);
    const double slowest_game = game_begins / (1.2 * game_begins * (rivals + 1) + 1 - game_begins);
    return !is_cleared && compute >= std::max(light_begins, 0.9 * slowest_game);
}

// Less use than `least` counts as none.
void end_trial(Yielding& yielding, const OthersUse& use, double least, Seconds now) {
    if (use.level() < least) return begin(yielding, Stage::none, now);
    if (now - yielding.since < trial_length) return;
    if (use.compute >= game_begins) return begin(yielding, Stage::all, now);
    yielding.cleared_program = yielding.program;
    yielding.cleared_use = std::max(yielding.cleared_use, use.compute);
    yielding.cleared_until = now + clearance;
    begin(yielding, Stage::light, now);
    leave_room_for(yielding, use.level(), now);
}

// One sample alone is a window that opens, so `lasting` is the lesser of two. A game's first sample
// has only the part of a second since it began.
void follow_use(Yielding& yielding, const OthersUse& lasting, int tasks, Seconds now) {
    const bool may_have_begun = yielding.stage == Stage::none && lasting.compute >= light_begins;
    const double compute = may_have_begun ? yielding.last.compute : lasting.compute;
    if (may_be_starved(yielding, compute, tasks, now)) {
        yielding.cleared_use = compute;
        yielding.cleared_until = {};
        return begin(yielding, Stage::trial, now);
    }
    if (yielding.stage == Stage::none) {
        if (lasting.level() < light_begins) return;
        begin(yielding, Stage::light, now);
    }
    if (lasting.level() >= light_ends) {
        yielding.seen_at = now;
        leave_room_for(yielding, lasting.level(), now);
    } else if (now - yielding.seen_at > std::min(longest_hold, yielding.seen_at - yielding.since)) {
        begin(yielding, Stage::none, now);
    }
}

// Says whether the game has the card still.
bool follow_game(Yielding& yielding, const OthersUse& use, Seconds now) {
    if (use.compute >= game_ends) yielding.seen_at = now;
    if (now - yielding.seen_at < longest_hold) return true;
    begin(yielding, Stage::none, now);
    return false;
}

// Whether the samples show more than chance would make of the use that the last trial found.
bool exceeds_cleared_use(const Yielding& yielding) {
    constexpr double draws = 5 * samples_kept;
    const double part = std::max(yielding.cleared_use, light_ends);
    const double mean =
        std::reduce(yielding.samples.begin(), yielding.samples.end()) / samples_kept;
    return mean > part + 3.5 * std::sqrt(part * (1 - part) / draws);
}

// One sighting is enough for a trial, but not again until the clearance has passed.
void follow_samples(Yielding& yielding, bool is_seen_twice, Seconds now) {
    const bool is_seen = yielding.last.level() >= light_ends;
    if (yielding.samples.size() == samples_kept) yielding.samples.erase(yielding.samples.begin());
    yielding.samples.push_back(yielding.last.compute);
    const bool is_new = is_seen_twice && yielding.program != yielding.cleared_program;
    const bool has_grown = is_new || exceeds_cleared_use(yielding);
    if (now < yielding.cleared_until ? has_grown : yielding.last.level() >= light_begins) {
        yielding.cleared_until = {};
        return begin(yielding, Stage::trial, now);
    }
    if (is_seen) yielding.seen_at = now;
    if (yielding.stage == Stage::light && now - yielding.seen_at > longest_hold) {
        yielding.cleared_until = {};
        begin(yielding, Stage::none, now);
    }
}

}  // namespace

Shrinkage Yielding::shrinkage() const {
    if (stage == Stage::none) return {};
    if (stage == Stage::all) return {Share{}, "another program needs the whole GPU", program};
    return {stage == Stage::trial ? Share{} : Share::from_fraction(1 - demand - margin),
            "another program is using the GPU", program};
}

Yielding next_step(Yielding yielding, const OthersUse& use, int tasks, Seconds now) {
    const OthersUse lasting{std::min(use.compute, yielding.last.compute),
                            std::min(use.video, yielding.last.video)};
    yielding.last = use;
    if (use.level() >= light_begins) yielding.program = use.program;
    if (yielding.stage == Stage::trial) {
        end_trial(yielding, use, light_ends, now);
    } else if (yielding.stage != Stage::all || !follow_game(yielding, use, now)) {
        follow_use(yielding, lasting, tasks, now);
    }
    return yielding;
}

Yielding next_sampled_step(Yielding yielding, const OthersUse& use, Seconds now) {
    const bool is_seen_twice = use.program == yielding.last.program &&
                               std::min(use.level(), yielding.last.level()) >= light_begins;
    yielding.last = use;
    if (use.level() >= light_begins) yielding.program = use.program;
    if (yielding.stage == Stage::trial) {
        yielding.cleared_program = yielding.program;
        yielding.cleared_use = use.compute;
        yielding.cleared_until = now + clearance;
        end_trial(yielding, use, light_begins, now);
        if (yielding.stage == Stage::all) yielding.cleared_until = {};
    } else if (yielding.stage != Stage::all || !follow_game(yielding, use, now)) {
        follow_samples(yielding, is_seen_twice, now);
    }
    return yielding;
}

}  // namespace divvy
