// How many items a launch should have so that it takes about as long as is wanted. It knows no
// clock and no device.
#pragma once

#include <cstddef>

namespace divvy::app {

struct SizedLaunch {
    std::size_t items = 0;
    double aim = 0;  // in seconds
    bool is_smallest = false;
    // Whether another may be queued behind it and both keep within the budget.
    bool leaves_room = false;
};

class LaunchSizes {
public:
    // For a latency budget of that many seconds.
    SizedLaunch next(std::size_t remaining, std::size_t granule, double budget);

    void learn(const SizedLaunch& launch, double seconds);

private:
    double most_granules(double granule, double aim);

    // The last launch that told something.
    double seconds_per_item_ = 0;
    std::size_t proved_ = 0;
    // With the one before it: where the end of one is seen late, the next seems short by as much.
    double pooled_per_item_ = 0;

    double shortest_ = 0;  // that a launch can be made
    double shortest_when_doubled_ = 0;
    bool last_was_smallest_ = false;
    int launches_over_aim_ = 0;
};

}  // namespace divvy::app
