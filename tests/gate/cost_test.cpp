// What the gate adds to an app's calls, and how much work it lets into flight.
#include <gmock/gmock.h>

#include "virtual_gpu.h"

namespace divvy::gate::test {
namespace {

// Runs one round of launches and a wait, with the kinds in a cycle.
void launch_and_finish(VirtualGpu& gpu, App& app, int launches, Nanoseconds kernel, int kinds = 1) {
    app.start_thread([=, &app] {
        for (int i = 0; i < launches; ++i) app.launch(kernel, 1 + i % kinds);
        app.finish();
    });
    gpu.run_for(kernel * launches * 20 + second);
    ASSERT_EQ(app.driver().counts().launches, launches);
}

TEST(NoLimit, ShortLaunchesGetFewEventsAndFlushes) {
    for (const Starts starts : {Starts::at_once, Starts::at_flush, Starts::inside_the_launch}) {
        for (const Nanoseconds kernel : {microsecond, 5 * microsecond, 100 * microsecond}) {
            VirtualGpu gpu{starts};
            App& app = gpu.add_app();
            launch_and_finish(gpu, app, 16'384, kernel, 12);
            EXPECT_LT(app.driver().counts().events + app.driver().counts().flushes, 200);
            EXPECT_EQ(app.driver().counts().live_events, 0);
            EXPECT_TRUE(app.pacer().seat().proved_time_gate);
        }
    }
}

TEST(NoLimit, AnAppThatWaitsForEachShortKernelGetsNoEventAfterTheFirst) {
    VirtualGpu gpu;
    App& app = gpu.add_app().run({.kernel = 50 * microsecond, .queued = 1});
    gpu.run_for(second);
    EXPECT_GT(app.driver().counts().launches, 16'000);
    EXPECT_EQ(app.driver().counts().events, 1);
}

// Beside other work, even a short sleep may cost a thread its CPU for a tick of the scheduler.
TEST(NoLimit, AWaitForWorkThatHasEndedDoesNotSleep) {
    for (const Starts starts : {Starts::inside_the_launch, Starts::inside_the_flush}) {
        VirtualGpu gpu{starts};
        App& app = gpu.add_app();
        Nanoseconds late_by = second;
        app.start_thread([&] {
            for (;;) {
                for (int i = 0; i < 50; ++i) app.launch(millisecond);
                app.finish();
                late_by = gpu.clock().now() - app.driver().kernels().back().end;
            }
        });
        gpu.run_for(second);
        EXPECT_LT(late_by, VirtualClock::nap_lateness);
    }
}

TEST(NoLimit, NoLaunchIsHeldSoAnAppWorksWhileItsQueueRuns) {
    VirtualGpu gpu;
    gpu.add_app().run({.queued = 200, .overlap = 180 * millisecond});
    EXPECT_GT(gpu.run_for(5 * second).shares().used, 0.995);
}

TEST(NoLimit, AQueueDeeperThanTheBacklogIsFollowedToItsEnd) {
    VirtualGpu gpu;
    App& app = gpu.add_app();
    app.start_thread([&] {
        for (int i = 0; i < 200'000; ++i) app.launch(100 * microsecond);
    });
    gpu.run_for(second);
    EXPECT_EQ(app.driver().counts().launches, 200'000);
    EXPECT_NEAR(gpu.run_for(39 * second).shares().shown, 0.5, 0.01);
}

TEST(NoLimit, ThreeTasksWithGapsFillTheGpu) {
    VirtualGpu gpu;
    for (int i = 0; i < 3; ++i)
        gpu.add_app().run({.kernel = 250 * microsecond, .gap = millisecond});
    EXPECT_GT(gpu.run_for(5 * second).shares().used, 0.99);
}

TEST(NewLimit, BitesOnceTheQueuedWorkHasRunAndMakesNoDebtOfIt) {
    VirtualGpu gpu;
    gpu.add_app().run({.queued = 3000});
    gpu.run_for(second).limit(0.1).run_for(2100 * millisecond).start_counting();
    EXPECT_NEAR(gpu.run_for(5 * second).shares().used, 0.1, 0.01);
}

TEST(Limit, AddsAnEventAndAFlushForEachFewMilliseconds) {
    for (const Nanoseconds kernel : {5 * microsecond, 100 * microsecond}) {
        VirtualGpu gpu{Starts::at_flush};
        App& app = gpu.limit(0.5).add_app();
        launch_and_finish(gpu, app, static_cast<int>(second / kernel), kernel, 3);
        EXPECT_LT(app.driver().counts().events, second / (2 * millisecond));
        EXPECT_LT(app.driver().counts().flushes, second / (2 * millisecond));
        EXPECT_EQ(app.driver().counts().live_events, 0);
    }
}

TEST(Limit, BoundsTheWorkInFlight) {
    for (const Nanoseconds kernel : {5 * microsecond, millisecond, 6 * millisecond}) {
        VirtualGpu gpu;
        App& app = gpu.limit(0.9).add_app().run({kernel, 100'000});
        gpu.run_for(3 * second);
        EXPECT_LT(app.driver().take_deepest_backlog(), 20 * millisecond) << kernel;
    }
}

TEST(Limit, KeepsItsBoundOnceAKernelHasBeenSeenToChangeItsLength) {
    VirtualGpu gpu;
    App& app = gpu.limit(0.25).add_app();
    app.start_thread([&] {
        for (;;) {
            for (int i = 0; i < 500; ++i) app.launch(100 * microsecond);
            for (int i = 0; i < 20; ++i) app.launch(30 * millisecond);
        }
    });
    gpu.run_for(10 * second).start_counting();
    app.driver().take_deepest_backlog();
    EXPECT_NEAR(gpu.run_for(26 * second).shares().used, 0.25, 0.01);
    EXPECT_LT(app.driver().take_deepest_backlog(), 31 * millisecond);
}

TEST(Limit, LetsALongKernelPastAnotherThreadsShortOnes) {
    VirtualGpu gpu;
    App& app = gpu.limit(0.9).add_app().run({.kernel = 100 * microsecond, .queued = 1'000'000});
    int long_ones = 0;
    app.start_thread([&] {
        for (;; ++long_ones) app.launch(50 * millisecond, 9, 1);
    });
    gpu.run_for(2 * second);
    EXPECT_GT(long_ones, 10);
}

}  // namespace
}  // namespace divvy::gate::test
