// What finished tasks teach about the next.
#include <gmock/gmock.h>

#include "plan/explain.h"
#include "scenario.h"
#include "state/rules/estimates.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;

void finish_in(Scenario& scene, Seconds elapsed, std::string_view device) {
    Task task = scene.task("a_0");
    task.final_elapsed = elapsed;
    learn_from(scene.project("a"), task, device);
}

double hours_left(Scenario& scene) {
    return scene.time_left("a_0") / 1h;
}

TEST(Estimates, FollowWhatTasksTookAndRiseFasterThanTheyFall) {
    Scenario scene = Scenario{}.cpu_tasks("a", 1);
    EXPECT_DOUBLE_EQ(hours_left(scene), 1);
    finish_in(scene, 4h, cpu_resource);
    EXPECT_DOUBLE_EQ(hours_left(scene), 4);
    Scenario faster = scene;
    finish_in(scene, 6h, cpu_resource);
    finish_in(faster, 2h, cpu_resource);
    EXPECT_DOUBLE_EQ(hours_left(scene), 5);
    EXPECT_DOUBLE_EQ(hours_left(faster), 3.6);
}

TEST(Estimates, OneTaskThatEndsAtOnceDoesNotMakeTheRestLookFree) {
    Scenario scene = Scenario{}.cpu_tasks("a", 1);
    finish_in(scene, 1s, cpu_resource);
    EXPECT_DOUBLE_EQ(hours_left(scene), 0.1);
}

TEST(Estimates, AnUntriedCardIsJudgedByItsRateBesideATriedOne) {
    Scenario scene = Scenario{}.gpu(4).gpu(4).gpu_tasks("a", 1);
    scene.gpus[1].device.stated_flops = 4e12;
    finish_in(scene, 2h, "card0");
    const Project& project = scene.project("a");
    EXPECT_DOUBLE_EQ(speed_on(scene.gpus[1], scene.gpus, project.versions[0],
                              project.version_stats.data(), false),
                     2e9);
}

TEST(Estimates, AllowForTheShareThatATaskGets) {
    Scenario scene = Scenario{}.gpu(4).max_percent(25).gpu_tasks("a", 1);
    EXPECT_DOUBLE_EQ(hours_left(scene), 4);
}

}  // namespace
}  // namespace divvy
