// One process's dealings with all the others on its GPU: its lane's budget, its turn on units that
// are shared, and the frames of renderers.
#pragma once

#include <span>

#include "gate/control_page.h"
#include "gate/frame_page.h"

namespace divvy::gate {

// The units that the process really computes on, and how many it was meant to have.
struct Footprint {
    int first_unit = 0;
    int unit_count = 1;
    int planned_count = 1;
};

// Why a launch may not go yet, as how to wait for a change.
struct Hold {
    Nanoseconds longest = 0;
    const Bell* bell = nullptr;
    std::uint32_t heard = 0;

    explicit operator bool() const { return longest > 0; }
    void wait() const { bell == nullptr ? nap(longest) : bell->await(heard, longest); }
};

class Arbiter {
public:
    // Nothing else may be called unless this succeeds. `frames` may be null.
    bool attach(int page_file, int seat, FramePage* frames);
    void set_footprint(Footprint footprint);

    ControlPage& page() { return *page_; }
    Seat& seat() { return page_->seats[seat_]; }
    Worker& worker() { return page_->workers[worker_]; }

    // Whether anything depends on the moment at which this process's work ends.
    bool is_contended(Nanoseconds now);

    // Before a launch by a process with nothing in flight.
    void forfeit_idle_credit(Nanoseconds now);
    // For a launch of that length behind work of that length. Without a hold, the units are taken.
    Hold ask(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now);
    void occupy(Nanoseconds now);
    void charge(Nanoseconds until, Nanoseconds now);
    void vacate();

    // The lane's part of the time, up to 1.
    double time();
    // That the desktop has room for, or 0 if it sets no bound.
    Nanoseconds longest_launch(Nanoseconds now) const;
    void end_turn() { turn_began_ = 0; }
    // What would hold even the shortest launch back, apart from other processes.
    Hold hold_between_launches(Nanoseconds now);

private:
    Lane& lane() { return page_->lanes[lane_of(*page_, seat_)]; }
    std::span<const Worker> workers() const;
    bool has_renderer(Nanoseconds now) const;
    Hold hold_for_frames(Nanoseconds expected, Nanoseconds ahead, Nanoseconds now) const;
    bool is_rival(const Worker& other, Nanoseconds now);
    bool has_waiting_rival(Nanoseconds now);
    bool must_yield(Nanoseconds now);
    bool take_units(Nanoseconds now);

    ControlPage* page_ = nullptr;
    FramePage* frames_ = nullptr;
    int file_ = -1;
    int seat_ = 0;
    int worker_ = 0;
    Footprint footprint_;
    Nanoseconds turn_began_ = 0;
    Nanoseconds last_launch_ = 0;
    Nanoseconds last_sweep_ = 0;
};

}  // namespace divvy::gate
