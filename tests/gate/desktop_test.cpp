// What the gate does for the person at the desk, and what that costs the tasks.
#include <gmock/gmock.h>

#include "virtual_gpu.h"

namespace divvy::gate::test {
namespace {

TEST(OneAtATime, CostsThreeTasksWithGapsLittleMoreThanTheReserve) {
    VirtualGpu gpu;
    gpu.page().one_at_a_time = true;
    gpu.page().longest_backlog = 20 * millisecond;
    gpu.limit(13.0 / 14);
    for (int i = 0; i < 3; ++i)
        gpu.add_app().run({.kernel = 250 * microsecond, .gap = millisecond});
    gpu.run_for(second).start_counting().run_for(5 * second);
    EXPECT_NEAR(gpu.shares().used, 13.0 / 14, 0.01);
    EXPECT_LT(gpu.device().longest_collision, 400 * microsecond);
}

TEST(OneAtATime, GivesEachTaskWithADeepQueueItsTurn) {
    VirtualGpu gpu;
    gpu.page().one_at_a_time = true;
    const std::array apps{&gpu.add_app(), &gpu.add_app(), &gpu.add_app()};
    gpu.run_for(millisecond);
    for (App* const app : apps) app->run({.queued = 1000});
    gpu.run_for(6 * second);
    EXPECT_GT(gpu.shares().used, 0.99);
    for (App* const app : apps) EXPECT_NEAR(app->driver().counts().launches, 2000, 100);
}

class Frames : public testing::TestWithParam<std::tuple<Starts, Nanoseconds>> {};

TEST_P(Frames, AreOnTimeAndTasksGetMostOfTheRest) {
    const auto [starts, kernel] = GetParam();
    constexpr Nanoseconds period = second / 60;
    VirtualGpu gpu{starts};
    gpu.page().one_at_a_time = true;
    gpu.add_renderer(period, 7 * millisecond);
    for (int i = 0; i < 3; ++i)
        gpu.add_app().run({kernel, static_cast<int>(4 * millisecond / kernel)});
    gpu.run_for(second).start_counting().run_for(5 * second);
    EXPECT_GE(gpu.frames_on_time(), 0.99);
    EXPECT_GT(gpu.shares().used, 0.85 * (1 - 7.0 * millisecond / period));
}

INSTANTIATE_TEST_SUITE_P(Renderer, Frames,
                         testing::Combine(testing::Values(Starts::at_once, Starts::at_flush),
                                          testing::Values(20 * microsecond, millisecond)));

TEST(Slowdown, ShowsWhenKernelsTakeLongerThanTheyDid) {
    VirtualGpu gpu;
    gpu.page().times_batches = true;
    App& app = gpu.add_app();
    Nanoseconds kernel = millisecond;
    app.start_thread([&] {
        for (;;) app.launch(kernel);
    });
    const auto speed = [&] {
        gpu.page().judged_total = gpu.page().fastest_total = 0;
        gpu.run_for(second);
        return static_cast<double>(gpu.page().fastest_total) /
               static_cast<double>(gpu.page().judged_total);
    };
    EXPECT_NEAR(speed(), 1, 0.03);
    kernel *= 2;
    EXPECT_NEAR(speed(), 0.5, 0.03);
}

TEST(LongestKernel, IsThatOfOneLaunchAndNotOfABatch) {
    VirtualGpu gpu;
    App& app = gpu.add_app().run({.kernel = 3 * millisecond, .queued = 200});
    gpu.run_for(5 * second);
    EXPECT_NEAR(static_cast<double>(app.pacer().seat().longest_kernel) / millisecond, 3, 0.5);
}

}  // namespace
}  // namespace divvy::gate::test
