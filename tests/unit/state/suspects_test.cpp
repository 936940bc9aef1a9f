// Which task is failed for a hang or a lost GPU.
#include <gmock/gmock.h>

#include "scenario.h"
#include "state/gpu/suspects.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

bool is_failed_by(Strike strike, Scenario& scene, const std::string& name) {
    const Placement placement = scene.placement_of(name);
    const bool fails =
        strike_task(scene.state, placement.task, *placement.assignment, scene.gpus[0], strike);
    std::erase_if(scene.runs, [&](const Run& run) { return run.placement.task == placement.task; });
    fails ? scene.finish(name) : scene.run();
    return fails;
}

// Every running task loses the GPU a minute after its checkpoint.
void reset_gpu(Scenario& scene) {
    std::vector<TaskId> tasks;
    for (const Run& run : std::exchange(scene.runs, {})) tasks.push_back(run.placement.task);
    for (const TaskId& id : tasks) scene.state.task(id)->progress()->current.elapsed = 60s;
    note_shared_loss(scene.state, tasks);
    for (const TaskId& id : tasks) scene.state.task(id)->progress()->current.elapsed = 0s;
    scene.run();
}

TEST(ATaskThatHangsOrLosesTheGpu, FailsTheSecondTime) {
    for (const Strike first : {Strike::hang, Strike::lost_gpu}) {
        for (const Strike second : {Strike::hang, Strike::lost_gpu}) {
            Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 2).run();
            EXPECT_FALSE(is_failed_by(first, scene, "a_0"));
            EXPECT_EQ(scene.assignment_of("a_0").mechanism, EnforceWith::time_gate);
            EXPECT_TRUE(scene.assignment_of("a_0").loads_gate);
            EXPECT_TRUE(is_failed_by(second, scene, "a_0"));
            EXPECT_EQ(scene.assignment_of("a_1").mechanism, EnforceWith::sub_device);
        }
    }
}

TEST(ASharedLoss, CostsNothingTheFirstTime) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 2, 0.5).run();
    reset_gpu(scene);
    EXPECT_THAT(scene.running(), ElementsAre("a_0", "a_1"));
    EXPECT_FALSE(is_failed_by(Strike::lost_gpu, scene, "a_0"));
}

TEST(ASuspect, RunsAloneUntilItIsPastThePointOfTheLoss) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 2, 0.5).run();
    reset_gpu(scene);
    reset_gpu(scene);
    EXPECT_THAT(scene.running(), ElementsAre("a_0"));
    EXPECT_EQ(scene.reason_for("a_1"), "a_0 runs alone, to show whether it is what resets the GPU");
    EXPECT_LE(scene.plan().valid_until, scene.now + 5s);

    scene.task("a_0").progress()->current.elapsed = 149s;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0"));
    scene.task("a_0").progress()->current.elapsed = 150s;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0", "a_1"));
}

TEST(ASuspectThatCannotRun, HoldsUpNoOther) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 2, 0.5).run();
    reset_gpu(scene);
    scene.task("a_0").suspended = true;
    reset_gpu(scene);
    EXPECT_THAT(scene.running(), ElementsAre("a_1"));
}

TEST(ATaskThatResetsTheGpu, IsFoundAmongItsNeighbours) {
    for (const std::string culprit : {"a_0", "a_1", "b_0"}) {
        Scenario scene = Scenario{}.gpu(4).policy("<sharing>split</sharing>");
        scene.gpu_tasks("a", 2, 0.5).gpu_tasks("b", 1).run();
        int resets = 0;
        while (scene.running() != std::vector{culprit} && resets < 10) {
            if (std::ranges::count(scene.running(), culprit) == 0) {
                scene.task(scene.running().at(0)).progress()->current.elapsed = 1h;
                scene.run();
            }
            reset_gpu(scene);
            ++resets;
        }
        EXPECT_LE(resets, 4) << culprit;
        EXPECT_TRUE(is_failed_by(Strike::lost_gpu, scene, culprit));
        EXPECT_EQ(scene.running().size(), 2U);
    }
}

}  // namespace
}  // namespace divvy
