#include "gate/pacing/arbiter.h"

#include <algorithm>
#include <limits>

namespace divvy::gate {
namespace {

// A lane may catch up this much, beyond its last wait for another lane's long kernel.
constexpr Nanoseconds most_credit = second;
// Each switch between processes idles the device for a moment, so a turn lasts about this long.
constexpr Nanoseconds quantum = 50 * millisecond;
// Each pause idles the device too, so running work goes on until it is this far over its budget.
constexpr Nanoseconds burst_debt = 15 * millisecond;
// Enough for the next process to wake and launch.
constexpr Nanoseconds handover_lead = 300 * microsecond;
// A process that waits looks at the page this often, for a new limit.
constexpr Nanoseconds longest_pause = 10 * millisecond;
constexpr Nanoseconds sweep_interval = 100 * millisecond;
constexpr Nanoseconds unknown_time = std::numeric_limits<Nanoseconds>::max();

// A renderer claims the GPU for a second or two at most, and anyone may write to its page.
bool is_drawing(const Renderer& renderer, Nanoseconds now) {
    const Nanoseconds until = renderer.needed_until;
    return now < until && until < now + 10 * second;
}

Nanoseconds room_between_frames(const Renderer& renderer) {
    return (renderer.needed_from - renderer.frame_done_at) * 4 / 5;
}

}  // namespace

void Arbiter::attach(const Clock& clock, const Place& place) {
    clock_ = &clock;
    place_ = place;
    page_ = place.page;
    enter(own_page());
    enter(page());
}

void Arbiter::enter(ControlPage& page) const {
    Worker& entry = page.workers[place_.worker];
    entry.clear();
    entry.pid = process_id();
    entry.seat = place_.seat;
    update(page.worker_count, [&](int count) { return std::max(count, place_.worker + 1); });
}

// Only this process writes its entry, so a change to that is another app's doing.
void Arbiter::leave_damaged_page(Nanoseconds now) {
    if (&page() == &own_page()) return;
    const bool is_intact = worker().seat == place_.seat && page().worker_count > place_.worker &&
                           worker().first_unit == footprint_.first_unit &&
                           worker().unit_count == footprint_.unit_count;
    if (is_intact && !own_page().is_alone) return;
    own_page().is_alone = true;
    worker().clear();
    page_ = place_.own_page;
    place_.page_file = place_.own_page_file;
    set_footprint(footprint_);
    worker().seen_at = worker().counted_from = worker().counted_until = now;
    worker().is_busy = report().oldest_since != 0;
}

void Arbiter::set_footprint(Footprint footprint) {
    footprint_ = footprint;
    worker().first_unit = footprint.first_unit;
    worker().unit_count = footprint.unit_count;
}

void Arbiter::review(Nanoseconds now) {
    leave_damaged_page(now);
    const bool has_budget =
        lane().time < whole_time || footprint_.unit_count > footprint_.planned_count;
    const bool serves_desktop =
        page().longest_backlog > 0 || page().times_batches || has_renderer(now);
    const bool has_rival =
        std::ranges::any_of(workers(), [&](const Worker& other) { return is_rival(other, now); });
    is_limited_.store(page().enforcing && (has_budget || serves_desktop || has_rival),
                      std::memory_order_relaxed);
}

bool Arbiter::has_renderer(Nanoseconds now) const {
    const auto is_active = [&](const Renderer& renderer) { return is_drawing(renderer, now); };
    return place_.frames != nullptr && page().follows_frames &&
           std::ranges::any_of(place_.frames->renderers, is_active);
}

void Arbiter::forfeit_idle_credit(Nanoseconds now) {
    const Nanoseconds charged = lane().charged_until;
    const Nanoseconds idle = now - charged - busy_between(page(), lane_index(), charged, now, now);
    update(lane().paid_until, [&](Nanoseconds paid) {
        return charged == 0 ? std::max(paid, now) : paid_after_idling(paid, idle, now);
    });
}

Hold Arbiter::ask(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) {
    return counted(decide(expected, ahead, now));
}

// The client sees by these counts whether the page holds the task up for longer than it should.
Hold Arbiter::counted(Hold hold) const {
    const bool is_for_frames = place_.frames != nullptr && hold.bell == &place_.frames->frame_done;
    (hold && !is_for_frames ? seat().holds : seat().launches)
        .fetch_add(1, std::memory_order_relaxed);
    return hold;
}

Hold Arbiter::decide(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) {
    // A turn may overdraw the budget, as that is paid off during the next process's turn.
    const bool is_in_turn = now - turn_began_ < quantum && has_waiting_rival(now);
    const Nanoseconds tolerated = is_in_turn ? quantum : worker().is_busy ? burst_debt : 0;
    if (const Nanoseconds debt = lane().paid_until - now; debt > tolerated) {
        if (worker().waiting_since.exchange(0) != 0) clock_->ring(page().vacated);
        return {std::min(debt, longest_pause)};
    }

    const std::uint32_t heard = page().vacated.rings;
    const Nanoseconds free_in = units_free_at(now) - now;
    const Nanoseconds before = free_in <= handover_lead ? std::max(ahead, free_in) : ahead;
    if (const Hold hold = hold_for_frames(expected, before, now)) return hold;
    if (!must_yield(now) && take_units(now)) return {};

    if (worker().waiting_since == 0) worker().waiting_since = now;
    const Nanoseconds pause = free_in > handover_lead ? free_in - handover_lead : longest_pause;
    return {std::min(pause, longest_pause), &page().vacated, heard};
}

Nanoseconds Arbiter::occupy(Nanoseconds now) {
    last_launch_ = now;
    worker().is_busy = true;
    worker().drains_at = 0;
    if (const Nanoseconds since = worker().waiting_since.exchange(0); since != 0) {
        turn_began_ = now;
        waited_ += now - since;
    }
    const Nanoseconds free_at = units_free_at(now);
    follows_another_ = free_at != 0 && free_at - now <= handover_lead;
    return follows_another_ ? std::max(free_at, now) : now;
}

void Arbiter::announce_end(Nanoseconds drains_at) {
    if (page().one_at_a_time && worker().drains_at.exchange(drains_at) == 0) wake_waiters();
}

// The lane pays once for each moment at which any of its processes had work in flight.
void Arbiter::charge(Nanoseconds until, Nanoseconds now, bool makes_debt) {
    Nanoseconds used = 0;
    update(lane().charged_until, [&](Nanoseconds charged) {
        used = busy_between(page(), lane_index(), charged, until, now);
        return used > 0 ? until : charged;
    });
    if (used > 0) pay_for(used, until, makes_debt);
}

// A process that could not be confined pays for the extra units in time.
void Arbiter::pay_for(Nanoseconds used, Nanoseconds until, bool makes_debt) {
    const Nanoseconds busy = scaled(used, footprint_.unit_count, footprint_.planned_count);
    seat().busy_total += busy;
    const Nanoseconds oldest_credit = until - used - most_credit - waited_;
    const Nanoseconds was_paid_until = update(lane().paid_until, [&](Nanoseconds paid) {
        return makes_debt ? paid_after_use(paid, busy, lane().time, oldest_credit)
                          : paid_after_use(paid, used, whole_time, oldest_credit);
    });
    waited_ = std::clamp<Nanoseconds>(until - was_paid_until, 0, waited_);
}

void Arbiter::vacate(Nanoseconds now) {
    lane().vacated_at.store(now, std::memory_order_relaxed);
    leave_units();
}

void Arbiter::leave_units() {
    worker().is_busy = false;
    worker().drains_at = 0;
    wake_waiters();
}

double Arbiter::time() const {
    return std::clamp(static_cast<double>(lane().time) / whole_time, 0.0, 1.0);
}

Nanoseconds Arbiter::longest_launch(Nanoseconds now) const {
    Nanoseconds longest = page().longest_backlog;
    if (!has_renderer(now)) return longest;
    for (const Renderer& renderer : place_.frames->renderers) {
        if (!is_drawing(renderer, now)) continue;
        const Nanoseconds room = std::max(room_between_frames(renderer), millisecond);
        longest = longest > 0 ? std::min(longest, room) : room;
    }
    return longest;
}

Hold Arbiter::hold_between_launches(Nanoseconds now) const {
    const Nanoseconds debt = lane().paid_until - now;
    return counted(debt > 0 ? Hold{std::min(debt, longest_pause)} : hold_for_frames(0, 0, now));
}

std::span<const Worker> Arbiter::workers() const {
    return std::span{page().workers}.first(worker_count(page()));
}

// A kernel that is longer than any gap between frames is launched at the start of a gap.
Hold Arbiter::hold_for_frames(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) const {
    if (!has_renderer(now)) return {};
    const std::uint32_t heard = place_.frames->frame_done.rings;
    for (const Renderer& renderer : place_.frames->renderers) {
        const Nanoseconds from = renderer.needed_from;
        const Nanoseconds until = renderer.needed_until;
        const Nanoseconds done_at = renderer.frame_done_at;
        if (!is_drawing(renderer, now) || now + ahead + expected <= from) continue;
        const bool never_fits = expected > room_between_frames(renderer);
        if (now < from && never_fits && ahead == 0 && last_launch_ < done_at) continue;
        return {std::min(until - now, longest_pause), &place_.frames->frame_done, heard};
    }
    return {};
}

bool Arbiter::is_rival(const Worker& other, Nanoseconds now) const {
    const bool shares_units = other.first_unit < footprint_.first_unit + footprint_.unit_count &&
                              footprint_.first_unit < other.first_unit + other.unit_count;
    return &other != &worker() && shares_units && is_awake(other, now) &&
           (page().one_at_a_time || lane_of(page(), other.seat) != lane_index());
}

bool Arbiter::has_waiting_rival(Nanoseconds now) const {
    return std::ranges::any_of(workers(), [&](const Worker& other) {
        return other.waiting_since != 0 && is_rival(other, now);
    });
}

// Between lanes, the one that is furthest behind its budget goes first. Within a lane, the process
// that has waited longest does.
bool Arbiter::must_yield(Nanoseconds now) const {
    const Nanoseconds own_wait = worker().waiting_since;
    if (own_wait == 0 && now - turn_began_ < quantum) return false;
    return std::ranges::any_of(workers(), [&](const Worker& other) {
        const Nanoseconds their_wait = other.waiting_since;
        // A process that has missed several of its polls is dead, or gets no CPU time.
        const bool is_ready = now - other.seen_at < 5 * longest_pause;
        if (their_wait == 0 || !is_ready || !is_rival(other, now)) return false;
        const Lane& theirs = page().lanes[lane_of(page(), other.seat)];
        if (&theirs != &lane()) return theirs.paid_until < lane().paid_until;
        return own_wait == 0 || their_wait < own_wait;
    });
}

// Returns 0 if the units are free. Work can be queued early only behind a single process of the
// same lane. A process whose work stopped counting long ago is suspended inside its driver.
Nanoseconds Arbiter::units_free_at(Nanoseconds now) const {
    Nanoseconds free_at = 0;
    for (const Worker& other : workers()) {
        if (!other.is_busy || !is_rival(other, now) || now - other.counted_until > second) continue;
        const Nanoseconds drains_at = other.drains_at;
        if (free_at != 0 || drains_at == 0 || lane_of(page(), other.seat) != lane_index())
            return unknown_time;
        free_at = drains_at;
    }
    return free_at;
}

// A process marks itself busy before it checks the others, so of two that try at once, at least one
// sees the other.
bool Arbiter::take_units(Nanoseconds now) {
    const bool was_busy = worker().is_busy;
    if (was_busy && worker().drains_at == 0) return true;
    const auto are_free = [&] { return units_free_at(now) - now <= handover_lead; };
    if (are_free()) {
        if (!was_busy) worker().counted_from = worker().counted_until = now;
        const Nanoseconds drains_at = worker().drains_at.exchange(0);
        worker().is_busy = true;
        if (are_free()) return true;
        was_busy ? announce_end(drains_at) : leave_units();
    }
    if (now - last_sweep_ > sweep_interval) {
        sweep_dead_workers(page(), place_.page_file, place_.worker);
        last_sweep_ = now;
    }
    return false;
}

void Arbiter::wake_waiters() {
    const auto waits = [&](const Worker& other) {
        return other.waiting_since != 0 && &other != &worker();
    };
    ++page().vacated.rings;
    if (std::ranges::any_of(workers(), waits)) clock_->ring(page().vacated);
}

}  // namespace divvy::gate
