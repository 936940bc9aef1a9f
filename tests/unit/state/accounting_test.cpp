// Elapsed time and estimates.
#include <gmock/gmock.h>

#include "scenario.h"
#include "state/rules/accounting.h"
#include "state/rules/estimates.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;

double weight_of_first_task(Scenario scene, const Enforcement& proved) {
    scene.run();
    return portion_of(scene.assignment_of("a_0"), scene.runs, scene.gpus[0], proved).of_usual;
}

TEST(ElapsedTime, IsWeightedByThePartOfItsUsualShareThatATaskGot) {
    EXPECT_DOUBLE_EQ(weight_of_first_task(Scenario{}.gpu(4).max_percent(25).gpu_tasks("a", 1),
                                          {"sub_device", true}),
                     0.25);
    EXPECT_DOUBLE_EQ(weight_of_first_task(Scenario{}.gpu(4).max_percent(10).gpu_tasks("a", 1),
                                          {"sub_device", true}),
                     0.1);
    EXPECT_DOUBLE_EQ(weight_of_first_task(Scenario{}.gpu(4).max_percent(50).gpu_tasks("a", 2, 0.5),
                                          {"sub_device", true}),
                     0.5);
}

TEST(ElapsedTime, NeverRunsFasterThanTheClock) {
    EXPECT_EQ(weight_of_first_task(Scenario{}.gpu(4).gpu_tasks("a", 1, 0.25), {"sub_device", true}),
              1);
}

TEST(ElapsedTime, IsNotWeightedByALimitThatNothingEnforces) {
    EXPECT_EQ(weight_of_first_task(Scenario{}.gpu(4).max_percent(25).gpu_tasks("a", 1), {}), 1);
}

TEST(RemainingTime, MovesFromTheProjectsEstimateToTheTasksOwnPace) {
    EXPECT_EQ(remaining_runtime({}, 1000s, false), 1000s);
    const Effort late{.elapsed = 90s, .fraction_done = 0.9};
    EXPECT_NEAR(remaining_runtime(late, 1000s, false).count(), 19, 1e-9);
    EXPECT_NEAR(remaining_runtime(late, 1000s, true).count(), 10, 1e-9);
}

TEST(RecentWork, FadesByHalfInTenDays) {
    constexpr std::chrono::days ten_days{10};
    State state{.projects = {{.rec = 800, .rec_time = Time{1s}}}};
    decay_rec(state, Time{1s} + ten_days, ten_days);
    EXPECT_DOUBLE_EQ(state.projects[0].rec, 400);
}

}  // namespace
}  // namespace divvy
