// The API's launch sizes, on devices whose timing is a formula.
#include "app/launch_sizes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace divvy {
namespace {

constexpr std::size_t test_granule = 256;
constexpr double latency_budget = 0.015;

struct CutRange {
    double seconds = 0;
    double longest = 0;
    int launches = 0;
};

// `time_of` takes a launch's first item and its count.
CutRange cut_range(app::LaunchSizes& sizes, std::size_t items,
                   const std::function<double(double, double)>& time_of,
                   double budget = latency_budget) {
    CutRange range;
    for (std::size_t first = 0; first < items; ++range.launches) {
        const app::SizedLaunch launch = sizes.next(items - first, test_granule, budget);
        const std::size_t count = launch.items;
        EXPECT_TRUE(count == items - first || (count < items - first && count % test_granule == 0));
        const double seconds = time_of(static_cast<double>(first), static_cast<double>(count));
        sizes.learn(launch, seconds);
        range.seconds += seconds;
        range.longest = std::max(range.longest, seconds);
        first += count;
    }
    return range;
}

// A million items take 150 ms, and each launch 0.1 ms more.
double steady_device(double /*first*/, double count) {
    return 1e-4 + 1.5e-7 * count;
}

TEST(LaunchSizes, KeepWithinTheBudgetFromTheFirstLaunchAndCostLittle) {
    app::LaunchSizes sizes;
    for (int range = 0; range < 3; ++range) {
        const CutRange cut = cut_range(sizes, 1'000'001, steady_device);
        EXPECT_LT(cut.longest, latency_budget / 2);
        EXPECT_LT(cut.seconds, 1.03 * 0.15);
    }
}

TEST(LaunchSizes, FollowANewBudgetAtOnce) {
    app::LaunchSizes sizes;
    cut_range(sizes, 1'000'000, steady_device);
    EXPECT_LT(cut_range(sizes, 1'000'000, steady_device, 0.002).longest, 0.002);
    EXPECT_LT(cut_range(sizes, 1'000'000, steady_device).launches, 36);
}

TEST(LaunchSizes, FollowItemsThatGrowDearer) {
    app::LaunchSizes sizes;
    const auto ramp = [](double first, double count) {
        return count * 1e-7 * (1 + (first + count / 2) / 1e5);
    };
    EXPECT_LT(cut_range(sizes, 2'000'000, ramp).longest, latency_budget);
}

TEST(LaunchSizes, RecoverFromACompileOrAStop) {
    for (const double stalls_at : {0.0, 500'000.0}) {
        app::LaunchSizes sizes;
        const auto stalling = [&](double first, double count) {
            const bool stalls = first <= stalls_at && stalls_at < first + count;
            return steady_device(first, count) + (stalls ? 2 : 0);
        };
        EXPECT_LT(cut_range(sizes, 1'000'000, stalling).launches, 55);
        EXPECT_LT(cut_range(sizes, 1'000'000, steady_device).longest, latency_budget);
    }
}

TEST(LaunchSizes, AreNotMisledByAnEndThatWasSeenLate) {
    app::LaunchSizes sizes;
    cut_range(sizes, 1'000'000, steady_device);
    const app::SizedLaunch usual = sizes.next(100'000'000, test_granule, latency_budget);
    EXPECT_TRUE(usual.leaves_room);
    sizes.learn(usual, 0.009);
    sizes.learn(usual, 0.001);
    const app::SizedLaunch next = sizes.next(100'000'000, test_granule, latency_budget);
    EXPECT_LT(next.items, usual.items * 21 / 20);
    EXPECT_GT(next.items, usual.items * 19 / 20);
}

TEST(LaunchSizes, FillAGpuWhoseEveryLaunchIsOverTheBudgetAndShrinkWhenThatPasses) {
    app::LaunchSizes sizes;
    const auto wide = [](double, double count) { return 0.02 * std::max(1.0, count / 100'000); };
    const CutRange cut = cut_range(sizes, 50'000'000, wide);
    EXPECT_LT(cut.seconds, 1.1 * 10);
    EXPECT_LT(cut.longest, 0.031);
    EXPECT_FALSE(sizes.next(1'000'000, test_granule, latency_budget).leaves_room);

    cut_range(sizes, 10'000'000, steady_device);
    EXPECT_LT(cut_range(sizes, 1'000'000, steady_device).longest, latency_budget);
}

TEST(LaunchSizes, StayAtOneGranuleWhereThatFillsTheDeviceAndTheBudget) {
    app::LaunchSizes sizes;
    const auto narrow = [](double, double count) { return 0.012 * count / test_granule; };
    cut_range(sizes, 4 * test_granule, narrow);
    EXPECT_EQ(cut_range(sizes, 100 * test_granule, narrow).launches, 100);
}

TEST(LaunchSizes, AnEmptyRangeAndAGranuleOfZeroAreHarmless) {
    app::LaunchSizes sizes;
    const app::SizedLaunch none = sizes.next(0, test_granule, latency_budget);
    EXPECT_EQ(none.items, 0);
    sizes.learn(none, 1);
    EXPECT_EQ(sizes.next(10, 0, latency_budget).items, 1);
}

}  // namespace
}  // namespace divvy
