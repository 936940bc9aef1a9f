#include "app/launch_sizes.h"

#include <algorithm>
#include <cmath>

namespace divvy::app {
namespace {

// Two launches may be in flight, and the last third is for items that differ and devices that
// stall.
constexpr double part_of_budget = 1.0 / 3;
constexpr double most_growth = 2;
// Without it, the least noise would keep two granules from ever becoming three.
constexpr double rounding = 0.3;

// Until it is full a GPU takes as long for many items as for one. Where that is longer than is
// wanted, smaller launches would gain nothing and idle most of the device.
constexpr double over_shortest = 1.5;
// The cause may pass, as when it was another program, so the smallest launch is tried again.
constexpr int launches_between_trials = 32;

}  // namespace

SizedLaunch LaunchSizes::next(std::size_t remaining, std::size_t granule, double budget) {
    if (remaining == 0) return {};
    granule = std::max<std::size_t>(granule, 1);
    const double aim = std::max(part_of_budget * budget, over_shortest * shortest_);
    launches_over_aim_ = aim > part_of_budget * budget ? launches_over_aim_ + 1 : 0;
    const bool is_over_aim = launches_over_aim_ > 0;

    // Equal parts leave no short launch at the end.
    const auto each = static_cast<double>(granule);
    const double left = std::ceil(static_cast<double>(remaining) / each);
    const double parts = std::ceil(left / most_granules(each, aim));
    const double wanted = each * std::ceil(left / parts);
    const std::size_t items =
        wanted < static_cast<double>(remaining) ? static_cast<std::size_t>(wanted) : remaining;
    return {items, aim, items <= granule, items > granule && !is_over_aim};
}

double LaunchSizes::most_granules(double granule, double aim) {
    // Only a launch of two granules shows whether one fills the device.
    if (last_was_smallest_ && shortest_ > 2 * shortest_when_doubled_) {
        shortest_when_doubled_ = shortest_;
        return 2;
    }
    if (proved_ == 0 || launches_over_aim_ > launches_between_trials) {
        launches_over_aim_ = 0;
        return 1;
    }
    // Where launches are over the aim they go one by one, and so each is timed rightly.
    const double per_item =
        launches_over_aim_ > 0 ? seconds_per_item_ : std::max(seconds_per_item_, pooled_per_item_);
    const double items = std::min(aim / per_item, most_growth * static_cast<double>(proved_));
    return std::max(1.0, std::floor(items / granule + rounding));
}

void LaunchSizes::learn(const SizedLaunch& launch, double seconds) {
    if (launch.items == 0) return;
    seconds = std::max(seconds, 1e-7);
    last_was_smallest_ = launch.is_smallest;
    shortest_ = launch.is_smallest ? seconds : std::min(shortest_, seconds);
    shortest_when_doubled_ = std::min(shortest_when_doubled_, shortest_);

    // A launch that was cut short by the range's end, or was a trial, is mostly overhead.
    const auto items = static_cast<double>(launch.items);
    const double usual =
        proved_ == 0 ? 0 : std::min(launch.aim / seconds_per_item_, static_cast<double>(proved_));
    if (2 * items < usual && seconds <= launch.aim) return;
    const auto earlier = static_cast<double>(proved_);
    pooled_per_item_ = (seconds + seconds_per_item_ * earlier) / (items + earlier);
    seconds_per_item_ = seconds / items;
    proved_ = launch.items;
}

}  // namespace divvy::app
