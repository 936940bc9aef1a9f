// A share is held to one point, and shown as it is used.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "virtual_gpu.h"

namespace divvy::gate::test {
namespace {

constexpr double one_point = 0.01;
constexpr double three_points = 0.03;
constexpr std::array every_driver{Starts::at_once, Starts::at_flush, Starts::inside_the_launch,
                                  Starts::inside_the_flush};

// Enough kernels for 20 ms, so that the app itself leaves the device no gaps to speak of.
Load kernels_of(Nanoseconds length) {
    return {.kernel = length,
            .queued = static_cast<int>(std::max<Nanoseconds>(20 * millisecond / length, 4))};
}

// Over 10 s, or ten kernels if those take longer.
Shares measure(VirtualGpu& gpu, App& app, Nanoseconds kernel) {
    gpu.run_for(second).run_kernels(app, 2).start_counting();
    const std::size_t before = app.driver().kernels().size();
    gpu.run_for(10 * second);
    const auto launched = static_cast<int>(app.driver().kernels().size() - before);
    if (kernel >= 50 * millisecond) gpu.run_kernels(app, std::max(10 - launched, 1));
    return gpu.shares();
}

class KernelLength : public testing::TestWithParam<Nanoseconds> {};

TEST_P(KernelLength, TheShareIsHeld) {
    for (const Starts starts : {Starts::at_once, Starts::at_flush}) {
        for (const double share : {0.1, 0.5, 0.9}) {
            SCOPED_TRACE(testing::Message{} << "driver " << static_cast<int>(starts) << " at "
                                            << share);
            VirtualGpu gpu{starts};
            App& app = gpu.limit(share).add_app().run({GetParam(), 100'000});
            const Shares shares = measure(gpu, app, GetParam());
            EXPECT_NEAR(shares.used, share, one_point);
            EXPECT_NEAR(shares.shown, shares.used, one_point);
        }
    }
}

TEST_P(KernelLength, AChangingLimitForgivesNoDebt) {
    for (const auto& [low, high] : {std::pair{0.09, 0.1}, {0.1, 0.9}}) {
        VirtualGpu gpu;
        App& app = gpu.limit(low).add_app().run({GetParam(), 100'000});
        gpu.run_kernels(app, 2).start_counting();
        const std::size_t before = app.driver().kernels().size();
        double allowed = 0;
        int seconds = 0;
        const std::size_t wanted = GetParam() >= 50 * millisecond ? 60 : 0;
        for (; seconds < 10 || app.driver().kernels().size() < before + wanted; ++seconds) {
            const double share = seconds % 2 == 0 ? low : high;
            gpu.limit(share).run_for(second);
            allowed += share;
        }
        EXPECT_NEAR(gpu.shares().used, allowed / seconds, one_point) << low << " to " << high;
    }
}

TEST_P(KernelLength, TwoProjectsGetTheirSharesAndNeverMeet) {
    VirtualGpu gpu;
    App& first = gpu.limit(0.6, 0).add_app(0).run(kernels_of(GetParam()));
    gpu.limit(0.3, 1).add_app(1).run(kernels_of(millisecond));
    const Shares shares = measure(gpu, first, GetParam());
    EXPECT_NEAR(shares.used, 0.6, one_point);
    EXPECT_NEAR(gpu.shares(1).used, 0.3, one_point);
    EXPECT_EQ(gpu.device().longest_collision, 0);
}

INSTANTIATE_TEST_SUITE_P(Shares, KernelLength,
                         testing::Values(5 * microsecond, 100 * microsecond, millisecond,
                                         4 * millisecond, 20 * millisecond, 300 * millisecond,
                                         2 * second));

TEST(Shares, HoldOnDriversThatComputeOnTheAppsThread) {
    for (const Starts starts : {Starts::inside_the_launch, Starts::inside_the_flush}) {
        for (const Nanoseconds kernel : {millisecond, 20 * millisecond, 2 * second}) {
            VirtualGpu gpu{starts};
            App& app = gpu.limit(0.5).add_app().run(kernels_of(kernel));
            const Shares shares = measure(gpu, app, kernel);
            EXPECT_NEAR(shares.used, 0.5, one_point) << static_cast<int>(starts) << ' ' << kernel;
            EXPECT_NEAR(shares.shown, 0.5, one_point) << static_cast<int>(starts) << ' ' << kernel;
        }
    }
}

TEST(Shares, HoldOnADriverThatAnswersOnlyWhenAKernelHasEnded) {
    for (const Nanoseconds kernel : {2 * millisecond, 3 * millisecond, 6 * millisecond}) {
        VirtualGpu gpu{Starts::at_flush};
        App& app = gpu.limit(0.5).add_app();
        app.driver().answer_late();
        app.run({.kernel = kernel, .queued = 1});
        const Shares shares = measure(gpu, app, kernel);
        EXPECT_NEAR(shares.used, 0.5, one_point) << kernel;
        EXPECT_NEAR(shares.shown, shares.used, one_point) << kernel;
    }
}

TEST(Shares, AreOneBudgetForAllTasksAndThreadsOfAProject) {
    VirtualGpu gpu;
    gpu.limit(0.4).add_app().run({}).run({.kernel = 300 * microsecond, .queued = 50}, 1);
    gpu.add_app().run({.kernel = 7 * millisecond, .gap = 3 * millisecond});
    EXPECT_NEAR(gpu.run_for(second).start_counting().run_for(10 * second).shares().used, 0.4,
                one_point);
}

TEST(Shares, ThatFillTheGpuCostUnderOnePoint) {
    VirtualGpu gpu;
    gpu.limit(0.75, 0).add_app(0).run(kernels_of(millisecond));
    gpu.limit(0.25, 1).add_app(1).run(kernels_of(millisecond));
    gpu.run_for(second).start_counting().run_for(10 * second);
    EXPECT_NEAR(gpu.shares(0).used, 0.75, one_point);
    EXPECT_NEAR(gpu.shares(1).used, 0.25, one_point);
}

TEST(Shares, AnAppThatWorksWhileItsQueueRunsStillGetsHalf) {
    VirtualGpu gpu;
    gpu.limit(0.5).add_app().run({.queued = 200, .overlap = 180 * millisecond});
    EXPECT_NEAR(gpu.run_for(2 * second).start_counting().run_for(20 * second).shares().used, 0.5,
                one_point);
}

TEST(Shares, AnAppThatNeedsLessThanItsLimitIsNotSlowed) {
    for (const Starts starts : every_driver) {
        const Load sparse{.kernel = 200 * microsecond, .queued = 1, .overlap = 1800 * microsecond};
        VirtualGpu free{starts};
        VirtualGpu limited{starts};
        free.add_app().run(sparse);
        limited.limit(0.2).add_app().run(sparse);
        EXPECT_GT(limited.run_for(5 * second).shares().used,
                  0.97 * free.run_for(5 * second).shares().used);
    }
}

// The latency of a launch and a wait counts as use, and can be 2% of anything shorter.
constexpr Nanoseconds shortest_burst = 800 * microsecond;

Load some_load(Starts starts) {
    const Nanoseconds shortest =
        starts == Starts::inside_the_launch ? shortest_burst : 100 * microsecond;
    const Nanoseconds kernel = shortest << *rc::gen::inRange(0, 9);
    const int queued =
        std::max(1 << *rc::gen::inRange(0, 6), static_cast<int>(shortest_burst / kernel));
    const auto some_pause = [&] {
        return *rc::gen::element(0, 0, 1, 3, 12) * std::max(kernel * queued / 2, millisecond);
    };
    Load load{.kernel = kernel, .queued = queued, .overlap = some_pause(), .gap = some_pause()};
    load.waits = load.overlap < kernel * queued || *rc::gen::arbitrary<bool>();
    RC_LOG() << kernel << " ns x " << queued << ", overlap " << load.overlap << ", gap " << load.gap
             << ", waits " << load.waits << '\n';
    return load;
}

// Whole rounds of the load, and at least 10 s.
Nanoseconds long_enough_for(const Load& load, double share) {
    const auto round = static_cast<double>(load.kernel * load.queued + load.overlap + load.gap);
    return std::max(10 * second, static_cast<Nanoseconds>(40 * round / share));
}

// A seed in the environment comes first.
void check(void (*property)()) {
    setenv("RC_PARAMS", "seed=1 max_success=40", 0);
    EXPECT_TRUE(rc::check([=] { property(); }));
}

void one_app_is_held_and_shown_rightly() {
    const auto starts = static_cast<Starts>(*rc::gen::element(0, 1, 2, 3));
    const Load load = some_load(starts);
    const double share = *rc::gen::element(0.1, 0.25, 0.5, 0.9, 1.0);
    VirtualGpu gpu{starts};
    gpu.limit(share).add_app().run(load);
    const Shares shares =
        gpu.run_for(2 * second).start_counting().run_for(long_enough_for(load, share)).shares();
    RC_ASSERT(shares.used < share + one_point);
    RC_ASSERT(std::abs(shares.shown - shares.used) < three_points);
}

TEST(Shares, NoAppExceedsItsLimitOrIsShownWrongly) {
    check(one_app_is_held_and_shown_rightly);
}

void projects_get_their_shares() {
    const int projects = *rc::gen::element(2, 3);
    VirtualGpu gpu{*rc::gen::element(Starts::at_once, Starts::at_flush)};
    std::vector<double> shares;
    for (int lane = 0; lane < projects; ++lane) {
        shares.push_back(*rc::gen::element(0.1, 0.2, 0.3));
        gpu.limit(shares.back(), lane)
            .add_app(lane)
            .run(kernels_of(100 * microsecond << *rc::gen::inRange(0, 10)));
    }
    gpu.run_for(second).start_counting().run_for(10 * second);
    for (int lane = 0; lane < projects; ++lane)
        RC_ASSERT(std::abs(gpu.shares(lane).used - shares[lane]) < one_point);
    RC_ASSERT(gpu.device().longest_collision == 0);
}

TEST(Shares, ProjectsThatWantMoreGetTheirSharesWhateverTheirKernels) {
    check(projects_get_their_shares);
}

}  // namespace
}  // namespace divvy::gate::test
