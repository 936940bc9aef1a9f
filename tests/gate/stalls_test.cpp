// Work that does not end, and processes and threads that stop.
#include <gmock/gmock.h>

#include "virtual_gpu.h"

namespace divvy::gate::test {
namespace {

constexpr Nanoseconds for_ever = 100'000 * second;

// What the watchdog would take for the age of the oldest kernel, at its greatest in that time.
Nanoseconds greatest_age(VirtualGpu& gpu, const App& app, Nanoseconds duration) {
    Nanoseconds greatest = 0;
    for (Nanoseconds time = 0; time < duration; time += 100 * millisecond) {
        gpu.run_for(100 * millisecond);
        const Nanoseconds since = app.worker().oldest_since;
        if (since != 0) greatest = std::max(greatest, gpu.clock().now() - since);
    }
    return greatest;
}

TEST(Watchdog, SeesAHangWhereverItIsInABatchAndWhateverTheAppDoesNext) {
    for (const bool waits : {false, true}) {
        for (const double share : {0.5, 1.0}) {
            VirtualGpu gpu{Starts::at_flush};
            App& app = gpu.limit(share).add_app();
            app.start_thread([&] {
                for (int i = 0; i < 1000; ++i) app.launch(i == 990 ? for_ever : 10 * microsecond);
                if (waits) app.finish();
            });
            EXPECT_GT(greatest_age(gpu, app, 10 * second), 9 * second) << waits << ' ' << share;
        }
    }
}

TEST(Watchdog, DoesNotTakeADeepQueueOfLongKernelsForOne) {
    VirtualGpu gpu;
    App& app = gpu.add_app().run({.kernel = 5 * second, .queued = 50});
    EXPECT_LT(greatest_age(gpu, app, 300 * second), 6 * second);
}

TEST(Watchdog, SeesProgressOnADriverThatAnswersOnlyWhenABatchHasEnded) {
    VirtualGpu gpu;
    App& app = gpu.add_app();
    app.driver().answer_late();
    app.run({.kernel = 10 * millisecond, .queued = 3000, .overlap = 30 * second});
    EXPECT_LT(greatest_age(gpu, app, 100 * second), second);
}

TEST(Watchdog, DoesNotTakeWorkThatTheAppHasNotFlushedForAHang) {
    VirtualGpu gpu{Starts::at_flush};
    App& app = gpu.add_app().run({.overlap = 10 * second});
    EXPECT_LT(greatest_age(gpu, app, 50 * second), 200 * millisecond);
}

TEST(Watchdog, SeesEachLaunchByItselfInATaskThatHasHungBefore) {
    VirtualGpu gpu;
    App& app = gpu.add_app(0, true);
    app.start_thread([&] {
        for (int i = 0; i < 2000; ++i) app.launch(i < 1500 ? 10 * microsecond : second);
    });
    EXPECT_LT(greatest_age(gpu, app, 100 * second), 1100 * millisecond);
}

// The greatest age in 10 s for an app that does `more` after some kernels of that length.
Nanoseconds age_without_markers(Nanoseconds kernel, const std::function<void(App&)>& more) {
    VirtualGpu gpu;
    App& app = gpu.add_app();
    app.driver().take_markers(false);
    app.start_thread([&] {
        for (int i = 0; i < 10; ++i, app.finish()) app.launch(kernel);
        more(app);
    });
    return greatest_age(gpu, app, 10 * second);
}

void wait_for_event(App& app, Nanoseconds duration) {
    app.pacer().wait({.event = &app, .may_sleep = false}, [&] {
        app.work(duration);
        return WorkState::done;
    });
}

TEST(WatchdogWithoutMarkers, SeesAHangThatWasTakenToHaveEndedOnceTheAppWaits) {
    for (const bool waits_for_event : {false, true}) {
        const auto hang = [&](App& app) {
            app.launch(for_ever);
            app.work(second);
            waits_for_event ? wait_for_event(app, for_ever) : app.finish();
        };
        EXPECT_GT(age_without_markers(10 * microsecond, hang), 8 * second) << waits_for_event;
    }
}

TEST(WatchdogWithoutMarkers, SeesAHangAheadOfWorkThatHasNoEvent) {
    const auto hang = [](App& app) {
        app.launch(for_ever, 2);
        app.launch(10 * microsecond);
    };
    EXPECT_GT(age_without_markers(10 * microsecond, hang), 8 * second);
}

TEST(WatchdogWithoutMarkers, DoesNotTakeAStreamThatIsLeftAloneBesideABusyOneForHung) {
    const auto work_elsewhere = [](App& app) {
        for (app.launch(40 * millisecond);; app.finish(1)) app.launch(60 * millisecond, 2, 1);
    };
    EXPECT_LT(age_without_markers(40 * millisecond, work_elsewhere), second);
}

TEST(WatchdogWithoutMarkers, DoesNotTakeALongWaitForSomethingElseForAHang) {
    const auto wait = [](App& app) {
        app.launch(millisecond);
        app.work(second);
        wait_for_event(app, for_ever);
    };
    EXPECT_LT(age_without_markers(millisecond, wait), 1200 * millisecond);
}

TEST(WatchdogWithoutMarkers, DoesNotTakeAWaitBehindAUserEventForAHang) {
    const auto wait = [](App& app) {
        const Scope stream{.stream = app.driver().stream(0).id};
        app.launch(millisecond);
        app.work(second);
        app.driver().take_markers(true);
        app.pacer().seal(stream, Callbacks::none);
        app.driver().launch(app.driver().stream(0), for_ever, false);
        app.finish();
    };
    EXPECT_LT(age_without_markers(millisecond, wait), 200 * millisecond);
}

// A wait for the stream would add a marker, and flush that in any case.
TEST(Wait, MakesUpForAFlushThatTheGatesThreadDeferred) {
    for (const Nanoseconds overlap : {millisecond, 20 * millisecond, 200 * millisecond}) {
        VirtualGpu gpu{Starts::at_flush};
        App& app = gpu.add_app();
        bool has_returned = false;
        app.start_thread([&] {
            const Stream stream = app.driver().stream(0);
            for (int i = 0; i < 10; ++i, app.finish()) app.launch(millisecond);
            app.driver().take_markers(false);
            app.driver().defer_flushes(true);
            for (int i = 0; i < 20; ++i) app.launch(millisecond);
            // A new kind gets an event, for which the gate's thread then wants to flush.
            app.launch(millisecond, 2);
            void* const event = app.driver().launch(stream, 0, true);
            app.pacer().note_event(stream, event);
            app.work(overlap);
            app.driver().defer_flushes(false);

            const auto has_ended = [&] {
                return app.driver().poll(stream, event) == WorkState::done;
            };
            const FunctionRef<bool()> is_over = has_ended;
            app.pacer().wait({.event = event, .is_over = &is_over}, [&] {
                app.driver().finish(stream);
                return WorkState::done;
            });
            has_returned = true;
        });
        gpu.run_for(overlap + 50 * millisecond);
        EXPECT_TRUE(has_returned) << overlap;
    }
}

TEST(Stop, IsNotChargedAndHoldsNoNeighbourUp) {
    VirtualGpu gpu;
    App& stopped = gpu.limit(0.9, 0).add_app(0).run({.queued = 1000});
    gpu.limit(0.1, 1).add_app(1).run({});
    gpu.run_for(second);
    while (!stopped.worker().is_busy) gpu.run_for(millisecond);
    gpu.clock().stop(&stopped, 20 * second);
    gpu.start_counting().run_for(20 * second);
    EXPECT_NEAR(gpu.shares(1).used, 0.1, 0.01);
    EXPECT_LT(gpu.run_for(100 * millisecond).shares(0).shown, 0.01);
    EXPECT_NEAR(gpu.start_counting().run_for(10 * second).shares(0).used, 0.9, 0.015);
}

// BOINC's library suspends an app from a signal handler, wherever its thread is.
TEST(Suspension, InsideTheDriverSoonStopsCountingAndLetsOthersIn) {
    VirtualGpu gpu;
    App& app = gpu.limit(0.5, 0).add_app(0);
    gpu.limit(0.5, 1).add_app(1).run({});
    app.start_thread([&] { app.pacer().run_alone([&] { app.work(for_ever); }); });
    gpu.run_for(10 * second).start_counting().run_for(60 * second);
    EXPECT_EQ(gpu.shares(0).shown, 0);
    EXPECT_GT(gpu.shares(1).used, 0.49);
}

TEST(Patience, LetsLaunchesGoThatTheWorkInFlightMayBeWaitingFor) {
    VirtualGpu gpu;
    App& app = gpu.limit(0.5).add_app();
    app.start_thread([&] {
        app.launch(for_ever);
        for (int i = 0; i < 500; ++i) app.launch(millisecond, 2);
    });
    gpu.run_for(4 * second);
    EXPECT_EQ(app.driver().counts().launches, 1);
    gpu.run_for(2 * second);
    EXPECT_EQ(app.driver().counts().launches, 2);
    gpu.run_for(20 * second);
    EXPECT_EQ(app.driver().counts().launches, 501);
}

TEST(Callbacks, ThatLaunchAreHeldToTheShareWithoutWaitingForTheWork) {
    VirtualGpu gpu;
    App& app = gpu.limit(0.25).add_app();
    app.start_thread([&] {
        for (;;) {
            app.pacer().enter_callback();
            app.launch(3 * millisecond, 1, 0, Callbacks::inside);
            app.pacer().leave_callback();
            app.driver().finish(app.driver().stream(0));
        }
    });
    const Shares shares = gpu.run_for(second).start_counting().run_for(10 * second).shares();
    EXPECT_NEAR(shares.used, 0.25, 0.01);
    EXPECT_NEAR(shares.shown, 0.25, 0.01);
}

TEST(Callbacks, ThatKeepASecondKernelQueuedAreChargedForWhatRunsWhileTheyAreHeld) {
    for (const double share : {0.25, 0.75}) {
        VirtualGpu gpu;
        App& app = gpu.limit(share).add_app();
        app.start_thread([&] {
            app.launch(100 * millisecond);
            for (;;) {
                app.pacer().enter_callback();
                app.launch(100 * millisecond, 1, 0, Callbacks::inside);
                app.pacer().leave_callback();
                gpu.clock().spend_until(app.driver().kernels().rbegin()[1].end);
            }
        });
        EXPECT_NEAR(gpu.run_for(5 * second).start_counting().run_for(40 * second).shares().used,
                    share, 0.01);
    }
}

TEST(Callbacks, ThatStallLetOtherThreadsLaunchButOnlyAsFastAsTheWorkShouldRun) {
    VirtualGpu gpu;
    App& app = gpu.limit(0.5).add_app().run({.queued = 1000});
    gpu.run_for(second);
    app.pacer().enter_callback();
    gpu.start_counting().run_for(10 * second);
    EXPECT_NEAR(gpu.shares().used, 0.5, 0.01);
    EXPECT_LT(app.driver().take_deepest_backlog(), 20 * millisecond);
}

}  // namespace
}  // namespace divvy::gate::test
