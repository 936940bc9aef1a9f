// Tasks that would be late at their share.
#include <gmock/gmock.h>

#include "scenario.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Project "b" has the worse priority, and its task of an hour is due after `allowed`.
Scenario with_deadline(Seconds allowed) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 50).run().gpu_tasks("b", 1);
    scene.project("b").resource_share = 1;
    scene.task("b_0").deadline = scene.now + allowed;
    return scene.run();
}

TEST(Deadlines, AFarOneChangesNothing) {
    EXPECT_THAT(with_deadline(1000h).pass(1h).checkpoint().running(), ElementsAre("a_0"));
}

TEST(Deadlines, OneAtRiskWinsTheNextTurn) {
    Scenario scene = with_deadline(20h);
    EXPECT_THAT(scene.checkpoint().running(), ElementsAre("a_0"));
    EXPECT_THAT(scene.pass(1h).checkpoint().running(), ElementsAre("b_0"));
}

TEST(Deadlines, ANearOneEndsTheTurnAtTheNextCheckpoint) {
    Scenario scene = with_deadline(4h);
    EXPECT_TRUE(scene.placement_of("a_0").leaving);
    EXPECT_THAT(scene.checkpoint().running(), ElementsAre("b_0"));
}

TEST(Deadlines, AtTheLastMomentNoCheckpointIsWaitedFor) {
    Scenario scene = with_deadline(4h);
    EXPECT_LE(scene.plan().valid_until, scene.now + 151min);
    EXPECT_THAT(scene.pass(151min).let_stopping_tasks_end().running(), ElementsAre("b_0"));
}

TEST(Deadlines, UnderPressureTheEarliestGoesFirst) {
    Scenario scene = Scenario{}.cores(1, 1).cpu_tasks("a", 1).cpu_tasks("b", 1);
    scene.task("a_0").deadline = scene.now + 3h;
    scene.task("b_0").deadline = scene.now + 2h;
    EXPECT_THAT(scene.run().running(), ElementsAre("b_0"));
}

TEST(Deadlines, ACappedQueueThatIsBehindDoesNotWaitForTasksDueSooner) {
    Scenario scene = Scenario{}.cores(4, 1).cpu_tasks("a", 20).cpu_tasks("b", 20);
    scene.app_config("b", "<app><name>b_cpu</name><max_concurrent>1</max_concurrent></app>");
    for (Task& task : scene.project("a").tasks) task.deadline = scene.now + 8h;
    for (Task& task : scene.project("b").tasks) task.deadline = scene.now + 22h;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0", "a_1", "a_2", "b_0"));
}

Scenario with_an_urgent_cpu_task_under_a_cap(int cpus) {
    Scenario scene = Scenario{}.cores(cpus, 1).gpu(4).gpu_tasks("a", 2, 0.5);
    scene.project("a").versions[0].cpus = 1;
    scene.cpu_tasks("a", 1, 1, "urgent")
        .app_config("a", "<project_max_concurrent>2</project_max_concurrent>");
    scene.task("a_2").deadline = scene.now + 2h;
    return scene;
}

TEST(Deadlines, AnUrgentCpuTaskHasTheFirstCallOnItsProjectsCapUnlessGpusArePrioritized) {
    EXPECT_THAT(with_an_urgent_cpu_task_under_a_cap(4).run().running(), ElementsAre("a_0", "a_2"));
    Scenario scene = with_an_urgent_cpu_task_under_a_cap(4);
    scene.config.options.prioritize_gpu = true;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0", "a_1"));
}

TEST(Deadlines, NoPlaceIsKeptForAnUrgentTaskThatWouldFindNoCpu) {
    Scenario scene =
        with_an_urgent_cpu_task_under_a_cap(1).gpu(4).gpu_tasks("b", 1).gpu_tasks("c", 1);
    scene.project("a").versions[0].cpus = scene.project("c").versions[0].cpus = 0.05;
    scene.project("b").versions[0].cpus = 1;
    scene.project("c").rec = 1e6;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0", "a_1", "b_0"));
}

TEST(Deadlines, NoWorkIsAddedToABusyDeviceWhileOneIsNear) {
    Scenario scene = with_deadline(4h);
    scene.project("c");
    for (const Contact& contact : scene.fetch().contacts)
        EXPECT_FALSE(contact.work.contains("ATI"));
    scene.task("b_0").deadline += 1000h;
    EXPECT_TRUE(scene.fetch().contacts.back().work.contains("ATI"));
}

TEST(Deadlines, TwoTasksWithTheSameOneDoNotSwapAtEachCheckpoint) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 1).gpu_tasks("b", 1);
    scene.task("a_0").deadline = scene.task("b_0").deadline = scene.now + 3h;
    EXPECT_THAT(scene.run().pass(30min).checkpoint().running(), ElementsAre("a_0"));
}

}  // namespace
}  // namespace divvy
