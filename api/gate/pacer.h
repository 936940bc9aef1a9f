// The time gate: holds a process's launches back so that its lane keeps to its budget, and so that
// two lanes never have work on one unit at the same moment. It knows nothing of any GPU API.
#pragma once

#include <pthread.h>

#include <cstdint>

#include "gate/control_page.h"

namespace divvy::gate {

// The units that the process really computes on, and how many it was meant to have.
struct Footprint {
    int first_unit = 0;
    int unit_count = 1;
    int planned_count = 1;
};

class Pacer {
public:
    // Nothing else may be called unless this succeeds.
    bool attach(const char* page_path, int seat, Footprint footprint);

    // Waits until a launch may go, and counts it as in flight. Where waiting for other work might
    // never end, `may_wait_for_work` is false, and only the budget holds the launch back.
    void begin_launch(bool may_wait_for_work);

    // From any thread, once for each `begin_launch`.
    void end_launch();

    Seat& seat() { return page_->seats[seat_]; }

private:
    Lane& lane() { return page_->lanes[lane_of(*page_, seat_)]; }
    Worker& worker() { return page_->workers[worker_]; }

    void forfeit_idle_credit(std::int64_t now);
    std::int64_t debt(std::int64_t now);
    int depth();
    bool is_rival(const Worker& other);
    bool must_yield(std::int64_t now);
    bool take_units(std::int64_t now);
    void charge(std::int64_t now);
    void pause(std::int64_t duration);

    ControlPage* page_ = nullptr;
    int file_ = -1;
    int seat_ = 0;
    int worker_ = 0;
    Footprint footprint_;

    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t drained_ = PTHREAD_COND_INITIALIZER;
    int in_flight_ = 0;
    std::int64_t last_event_ = 0;
    std::int64_t typical_duration_ = 0;
    std::int64_t last_sweep_ = 0;
};

}  // namespace divvy::gate
