#include "gate/arbiter.h"

#include <algorithm>

namespace divvy::gate {
namespace {

// An idle lane saves up this much, which covers an app's pauses between kernels.
constexpr Nanoseconds idle_credit = 100 * millisecond;
// A lane that was kept waiting may catch up this much.
constexpr Nanoseconds most_credit = second;
// Each change of hands leaves the device idle for a moment, so a turn lasts about this long.
constexpr Nanoseconds quantum = 50 * millisecond;
// So does each pause, so work that is under way goes on until it owes this much.
constexpr Nanoseconds burst_debt = 15 * millisecond;
// A process that waits looks at the page this often, for a new limit.
constexpr Nanoseconds longest_pause = 10 * millisecond;
constexpr Nanoseconds sweep_interval = 100 * millisecond;

Nanoseconds room_between_frames(const Renderer& renderer) {
    return (renderer.needed_from - renderer.frame_done_at) * 4 / 5;
}

}  // namespace

bool Arbiter::attach(int page_file, int seat, FramePage* frames) {
    page_ = static_cast<ControlPage*>(map_page(page_file, sizeof(ControlPage)));
    if (page_ == nullptr || page_->layout != ControlPage::current_layout) return false;
    if (seat < 0 || seat >= max_seats) return false;
    while (worker_ < max_workers && claim_worker(page_file, worker_) < 0) ++worker_;
    if (worker_ == max_workers) return false;

    file_ = page_file;
    seat_ = seat;
    frames_ = frames;
    worker().busy_since = worker().oldest_since = worker().waiting_since = 0;
    worker().pid = process_id();
    worker().seat = seat;
    update(page_->worker_count, [&](int count) { return std::max(count, worker_ + 1); });
    return true;
}

void Arbiter::set_footprint(Footprint footprint) {
    footprint_ = footprint;
    worker().first_unit = footprint.first_unit;
    worker().unit_count = footprint.unit_count;
}

bool Arbiter::is_contended(Nanoseconds now) {
    const bool has_budget =
        lane().time < whole_time || footprint_.unit_count > footprint_.planned_count;
    return page_->enforcing && (has_budget || page_->longest_backlog > 0 || has_renderer(now) ||
                                has_waiting_rival(now));
}

// Time in which the lane wanted nothing is not saved up, but credit from being kept waiting stays.
void Arbiter::forfeit_idle_credit(Nanoseconds now) {
    if (uncharged_since(*page_, lane_of(*page_, seat_), now) != 0) return;
    const Nanoseconds idle = now - lane().charged_until;
    update(lane().paid_until, [&](Nanoseconds paid) {
        return std::max(paid, std::min(paid + idle, now - idle_credit));
    });
}

Hold Arbiter::ask(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) {
    worker().seen_at = now;
    // The debt of a turn is paid while the next process has its own.
    const bool is_in_turn = now - turn_began_ < quantum && has_waiting_rival(now);
    const Nanoseconds tolerated = is_in_turn ? quantum : worker().busy_since != 0 ? burst_debt : 0;
    if (const Nanoseconds debt = lane().paid_until - now; debt > tolerated) {
        if (worker().waiting_since.exchange(0) != 0) page_->vacated.ring();
        return {std::min(debt, longest_pause)};
    }
    if (const Hold hold = hold_for_frames(expected, ahead, now)) return hold;

    const Hold for_units{longest_pause, &page_->vacated, page_->vacated.rings};
    if (!must_yield(now) && (worker().busy_since != 0 || take_units(now))) return {};
    if (worker().waiting_since == 0) worker().waiting_since = now;
    return for_units;
}

void Arbiter::occupy(Nanoseconds now) {
    worker().seen_at = last_launch_ = now;
    if (worker().busy_since == 0) worker().busy_since = now;
    if (worker().waiting_since.exchange(0) != 0) turn_began_ = now;
}

// The lane pays once for each moment at which any of its processes had work in flight. A process
// that could not be confined pays for the extra units in time.
void Arbiter::charge(Nanoseconds until, Nanoseconds now) {
    const Nanoseconds since = uncharged_since(*page_, lane_of(*page_, seat_), now);
    const Nanoseconds charged =
        update(lane().charged_until, [&](Nanoseconds old) { return std::max(old, until); });
    const Nanoseconds start = std::max(since, charged);
    if (since == 0 || start >= until) return;

    const Nanoseconds busy = (until - start) * footprint_.unit_count / footprint_.planned_count;
    lane().busy_total += busy;
    const std::int64_t time = std::max<std::int64_t>(lane().time, 1);
    const Nanoseconds cost = busy / time * whole_time + busy % time * whole_time / time;
    update(lane().paid_until,
           [&](Nanoseconds paid) { return std::max(paid, start - most_credit) + cost; });
}

void Arbiter::vacate() {
    worker().busy_since = 0;
    const auto waits = [&](const Worker& other) {
        return other.waiting_since != 0 && &other != &worker();
    };
    ++page_->vacated.rings;
    if (std::ranges::any_of(workers(), waits)) page_->vacated.ring();
}

double Arbiter::time() {
    return std::clamp(static_cast<double>(lane().time) / whole_time, 0.0, 1.0);
}

Nanoseconds Arbiter::longest_launch(Nanoseconds now) const {
    Nanoseconds longest = page_->longest_backlog;
    if (!has_renderer(now)) return longest;
    for (const Renderer& renderer : frames_->renderers) {
        if (now >= renderer.needed_until) continue;
        const Nanoseconds room = std::max(room_between_frames(renderer), millisecond);
        longest = longest > 0 ? std::min(longest, room) : room;
    }
    return longest;
}

Hold Arbiter::hold_between_launches(Nanoseconds now) {
    const Nanoseconds debt = lane().paid_until - now;
    return debt > 0 ? Hold{std::min(debt, longest_pause)} : hold_for_frames(0, 0, now);
}

std::span<const Worker> Arbiter::workers() const {
    return std::span{page_->workers}.first(worker_count(*page_));
}

bool Arbiter::has_renderer(Nanoseconds now) const {
    const auto is_active = [&](const Renderer& renderer) { return now < renderer.needed_until; };
    return frames_ != nullptr && page_->follows_frames &&
           std::ranges::any_of(frames_->renderers, is_active);
}

// A kernel that no gap between frames could hold goes as the first of a gap.
Hold Arbiter::hold_for_frames(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) const {
    if (!has_renderer(now)) return {};
    const std::uint32_t heard = frames_->frame_done.rings;
    for (const Renderer& renderer : frames_->renderers) {
        const Nanoseconds from = renderer.needed_from;
        const Nanoseconds until = renderer.needed_until;
        const Nanoseconds done_at = renderer.frame_done_at;
        if (now >= until || now + ahead + expected <= from) continue;
        const bool never_fits = expected > room_between_frames(renderer);
        if (now < from && never_fits && ahead == 0 && last_launch_ < done_at) continue;
        return {std::min(until - now, longest_pause), &frames_->frame_done, heard};
    }
    return {};
}

bool Arbiter::is_rival(const Worker& other, Nanoseconds now) {
    const bool shares_units = other.first_unit < footprint_.first_unit + footprint_.unit_count &&
                              footprint_.first_unit < other.first_unit + other.unit_count;
    return &other != &worker() && shares_units && is_awake(other, now) &&
           (page_->one_at_a_time || lane_of(*page_, other.seat) != lane_of(*page_, seat_));
}

bool Arbiter::has_waiting_rival(Nanoseconds now) {
    return std::ranges::any_of(workers(), [&](const Worker& other) {
        return other.waiting_since != 0 && is_rival(other, now);
    });
}

// Between lanes, the one that is furthest behind its budget goes first. Within a lane, the process
// that has waited longest does.
bool Arbiter::must_yield(Nanoseconds now) {
    const Nanoseconds own_wait = worker().waiting_since;
    if (own_wait == 0 && now - turn_began_ < quantum) return false;
    return std::ranges::any_of(workers(), [&](const Worker& other) {
        const Nanoseconds their_wait = other.waiting_since;
        // One that has missed several of its pauses is dead, or has no CPU.
        const bool is_ready = now - other.seen_at < 5 * longest_pause;
        if (their_wait == 0 || !is_ready || !is_rival(other, now)) return false;
        const Lane& theirs = page_->lanes[lane_of(*page_, other.seat)];
        if (&theirs != &lane()) return theirs.paid_until < lane().paid_until;
        return own_wait == 0 || their_wait < own_wait;
    });
}

// Marking itself busy before it looks means that of two who try at once, at least one sees the
// other.
bool Arbiter::take_units(Nanoseconds now) {
    const auto is_in_the_way = [&](const Worker& other) {
        return other.busy_since != 0 && is_rival(other, now);
    };
    if (std::ranges::none_of(workers(), is_in_the_way)) {
        worker().busy_since = now;
        if (std::ranges::none_of(workers(), is_in_the_way)) return true;
        vacate();
    }
    if (now - last_sweep_ > sweep_interval) {
        sweep_dead_workers(*page_, file_, worker_);
        last_sweep_ = now;
    }
    return false;
}

}  // namespace divvy::gate
