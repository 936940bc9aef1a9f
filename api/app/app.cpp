// The share, and the sizes of launches.
#include "divvy/app.h"

#include <algorithm>
#include <chrono>
#include <new>
#include <utility>

#include "app/gate_link.h"
#include "app/launch_sizes.h"

struct DivvySizer {
    divvy::app::LaunchSizes sizes;
    divvy::app::SizedLaunch under_way;
    divvy::app::SizedLaunch behind;
    double began = 0;
};

namespace {

// A pause of 20 ms can be noticed at the desk, whichever client runs the task.
constexpr double usual_budget = 0.015;

// It stands still while the gate keeps the process's work off the device.
double device_clock() {
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    return now.count() - divvy::app::view_from_gate().value_or(divvy::gate::AppView{}).held_total;
}

}  // namespace

DivvyShare divvy_share() {
    const std::optional<divvy::gate::AppView> view = divvy::app::view_from_gate();
    if (!view) return {0, 0, 0, 1, 1, usual_budget};
    const double budget = view->longest_launch > 0 ? view->longest_launch : usual_budget;
    return {1,
            view->units,
            view->device_units,
            view->time,
            view->time * view->units / view->device_units,
            std::min(budget, usual_budget)};
}

int divvy_share_changed(DivvyShare* known) {
    const DivvyShare old = *known;
    *known = divvy_share();
    return old.units != known->units || old.time != known->time || old.fraction != known->fraction;
}

void divvy_yield() {
    divvy::app::yield_to_gate();
}

DivvySizer* divvy_sizer_new() {
    return new (std::nothrow) DivvySizer;
}

void divvy_sizer_free(DivvySizer* sizer) {
    delete sizer;
}

size_t divvy_next_launch(DivvySizer* sizer, size_t remaining, size_t granule) {
    sizer->under_way = sizer->sizes.next(remaining, granule, divvy_share().longest_launch);
    sizer->behind = {};
    sizer->began = device_clock();
    return sizer->under_way.items;
}

size_t divvy_launch_behind(DivvySizer* sizer, size_t remaining, size_t granule) {
    if (!sizer->under_way.leaves_room || sizer->behind.items > 0 || remaining == 0) return 0;
    sizer->behind = sizer->sizes.next(remaining, granule, divvy_share().longest_launch);
    return sizer->behind.items;
}

void divvy_launch_done(DivvySizer* sizer) {
    const double now = device_clock();
    sizer->sizes.learn(sizer->under_way, now - std::exchange(sizer->began, now));
    sizer->under_way = std::exchange(sizer->behind, {});
}

int divvy_run_range(DivvySizer* sizer, size_t count, size_t granule, DivvyLaunch launch,
                    void* data) {
    for (size_t first = 0; first < count;) {
        const size_t size = divvy_next_launch(sizer, count - first, granule);
        if (const int status = launch(first, size, data); status != 0) return status;
        divvy_launch_done(sizer);
        first += size;
    }
    return 0;
}
