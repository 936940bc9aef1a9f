// Coordinates one process with the others on its GPU: its lane's time budget, its turn on shared
// units, and the frames of renderers.
#pragma once

#include <span>

#include "gate/control_page.h"
#include "gate/frame_page.h"
#include "gate/pacing/clock.h"

namespace divvy::gate {

// A process's place in the shared pages.
struct Place {
    ControlPage* page = nullptr;
    FramePage* frames = nullptr;  // may be null
    int page_file = 0;
    int seat = 0;
    int worker = 0;
    // The task's own page, where it has the same seat and entry.
    ControlPage* own_page = page;
    int own_page_file = page_file;
};

// The units that the process really computes on, and how many it was meant to have.
struct Footprint {
    int first_unit = 0;
    int unit_count = 0;
    int planned_count = 0;
};

// Why a launch may not go yet, expressed as how to wait for a change.
struct Hold {
    Nanoseconds longest = 0;
    const Bell* bell = nullptr;
    std::uint32_t heard = 0;

    explicit operator bool() const { return longest > 0; }
    void wait(const Clock& clock) const {
        bell == nullptr ? clock.nap(longest) : clock.await(*bell, heard, longest);
    }
};

class Arbiter {
public:
    // Comes before any other call.
    void attach(const Clock& clock, const Place& place);
    void set_footprint(Footprint footprint);

    ControlPage& page() const { return *page_.load(std::memory_order_relaxed); }
    Worker& worker() const { return page().workers[place_.worker]; }

    // Where the process reports to the client.
    ControlPage& own_page() const { return *place_.own_page; }
    Seat& seat() const { return own_page().seats[place_.seat]; }
    Worker& report() const { return own_page().workers[place_.worker]; }

    // Whether there was anything to enforce at the last review.
    bool is_limited() const { return is_limited_.load(std::memory_order_relaxed); }
    void review(Nanoseconds now);

    // Before a launch by a process with nothing in flight.
    void forfeit_idle_credit(Nanoseconds now);
    // Asks to launch `expected` of work behind `ahead` of it. If nothing holds it, the units are
    // taken.
    Hold ask(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now);
    // Gives the time at which the work of the process before this one should end.
    Nanoseconds occupy(Nanoseconds now);
    // Lets the next process of the lane queue its work just before this one's has ended.
    void announce_end(Nanoseconds drains_at);
    // Work that was queued under no limit is metered, but not charged to the budget.
    void charge(Nanoseconds until, Nanoseconds now, bool makes_debt);
    // For use that the process's entry in the page does not show.
    void pay_for(Nanoseconds used, Nanoseconds until, bool makes_debt);
    void vacate(Nanoseconds now);
    // Whether another process's work was still in flight at the last `occupy`.
    bool follows_another() const { return follows_another_; }
    Nanoseconds vacated_at() const { return lane().vacated_at; }

    // The lane's part of the time, up to 1.
    double time() const;
    // The longest launch that the desktop has room for, or 0 if it sets no bound.
    Nanoseconds longest_launch(Nanoseconds now) const;
    void end_turn() { turn_began_ = 0; }
    // What would hold even the shortest launch back, apart from other processes.
    Hold hold_between_launches(Nanoseconds now) const;

private:
    void enter(ControlPage& page) const;
    void leave_damaged_page(Nanoseconds now);
    Hold decide(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now);
    Hold counted(Hold hold) const;
    int lane_index() const { return lane_of(page(), place_.seat); }
    Lane& lane() const { return page().lanes[lane_index()]; }
    std::span<const Worker> workers() const;
    bool has_renderer(Nanoseconds now) const;
    Hold hold_for_frames(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) const;
    bool is_rival(const Worker& other, Nanoseconds now) const;
    bool has_waiting_rival(Nanoseconds now) const;
    bool must_yield(Nanoseconds now) const;
    Nanoseconds units_free_at(Nanoseconds now) const;
    bool take_units(Nanoseconds now);
    void leave_units();
    void wake_waiters();

    const Clock* clock_ = nullptr;
    Place place_;
    std::atomic<ControlPage*> page_ = nullptr;
    Footprint footprint_;
    std::atomic<bool> is_limited_ = false;
    bool follows_another_ = false;
    Nanoseconds turn_began_ = 0;
    Nanoseconds last_launch_ = 0;
    Nanoseconds last_sweep_ = 0;
    Nanoseconds waited_ = 0;  // for the units, and not yet made up for
};

}  // namespace divvy::gate
