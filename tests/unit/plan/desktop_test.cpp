// Giving way to the desktop, in the plan.
#include <gmock/gmock.h>

#include "plan/gpu/desktop.h"
#include "scenario.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;

DesktopYield desktop_yield_of(const Scenario& scene) {
    return scene.plan().gpus.at(0).yield;
}

TEST(Shrinking, TakesTimeAwayAndMovesNoTask) {
    Scenario scene =
        Scenario{}.gpu(4).policy("<in_use_percent>25</in_use_percent>").gpu_tasks("a", 1).run();
    scene.desktop.is_in_use = true;
    scene.run();
    EXPECT_FALSE(scene.placement_of("a_0").leaving);
    EXPECT_EQ(scene.assignment_of("a_0").lane.units, units(1, 3));
    EXPECT_NEAR(scene.assignment_of("a_0").time.percent(), 100.0 / 3, 0.001);
    EXPECT_EQ(scene.plan().gpus[0].shrunk_because, "the computer is in use");
}

TEST(Shrinking, ScalesProjectsDownTogetherAndTheTightestRuleCounts) {
    Scenario scene = Scenario{}
                         .gpu(4, unsplittable)
                         .gpu_tasks("a", 1)
                         .gpu_tasks("b", 1)
                         .policy(
                             "<in_use_percent>50</in_use_percent><shrink_for><program>DVDFab</"
                             "program><percent>30</percent></shrink_for>");
    scene.desktop = {.is_in_use = true, .programs = {"DVDFab"}};
    scene.percent_for("a", 40).percent_for("b", 20).run();
    EXPECT_EQ(scene.assignment_of("a_0").time, percent(20));
    EXPECT_EQ(scene.assignment_of("b_0").time, percent(10));
}

TEST(Shrinking, LeavesAloneWhatIsSmallEnoughAlready) {
    Scenario scene = Scenario{}.gpu(4, unsplittable).policy("<in_use_percent>50</in_use_percent>");
    scene.desktop.is_in_use = true;
    EXPECT_EQ(scene.gpu_tasks("a", 1).percent_for("a", 20).run().assignment_of("a_0").time,
              percent(20));
}

TEST(DesktopYield, AUnitReservedInTimeBoundsTheWorkInFlight) {
    EXPECT_LT(desktop_yield_of(Scenario{}.gpu(132, unsplittable)).longest_backlog, 20ms);
    EXPECT_GT(desktop_yield_of(Scenario{}.gpu(132, unsplittable)).longest_backlog, 0ms);
}

TEST(DesktopYield, TheBoundsStayUntilEveryTaskHasProvedItsSliceInSpace) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 2, 0.5).run();
    scene.desktop.is_in_use = true;
    for (divvy::Run& run : scene.runs) {
        EXPECT_GT(desktop_yield_of(scene).longest_backlog, 0ms);
        EXPECT_TRUE(desktop_yield_of(scene).one_at_a_time);
        run.is_confined = true;
    }
    EXPECT_EQ(desktop_yield_of(scene).longest_backlog, 0ms);
    EXPECT_FALSE(desktop_yield_of(scene).one_at_a_time);
}

TEST(DesktopYield, ProcessesGoOneAtATimeOnlyForInputOrARendererThatWasSeen) {
    for (const char* policy : {"", "<reserve_compute_units>2</reserve_compute_units>",
                               "<desktop_fps>60</desktop_fps>"}) {
        Scenario scene = Scenario{}.gpu(132, unsplittable).policy(policy).gpu_tasks("a", 3, 0.33);
        for (const bool sees_all_input : {false, true}) {
            scene.desktop = {.sees_all_input = sees_all_input};
            EXPECT_FALSE(desktop_yield_of(scene).one_at_a_time) << policy;
            scene.desktop = {.is_in_use = true, .sees_all_input = sees_all_input};
            EXPECT_TRUE(desktop_yield_of(scene).one_at_a_time) << policy;
            scene.desktop = {.sees_all_input = sees_all_input, .has_renderer = true};
            EXPECT_TRUE(desktop_yield_of(scene).one_at_a_time) << policy;
        }
    }
}

TEST(DesktopYield, ASlowdownCountsOnlyWhereNoOtherTaskCanCauseIt) {
    Scenario scene = Scenario{}.gpu(14, unsplittable).policy("<desktop_fps>60</desktop_fps>");
    EXPECT_TRUE(desktop_yield_of(scene.gpu_tasks("a", 1, 0.5)).watch_for_slowdown);
    EXPECT_FALSE(desktop_yield_of(scene.gpu_tasks("a", 1, 0.5)).watch_for_slowdown);
    scene.desktop.is_in_use = true;
    EXPECT_TRUE(desktop_yield_of(scene).watch_for_slowdown);

    // The renderer that was found is still watched after its user has left.
    scene.desktop = {.sees_all_input = true, .allowances = {{"card0", percent(40)}}};
    EXPECT_TRUE(desktop_yield_of(scene).watch_for_slowdown);
    EXPECT_TRUE(desktop_yield_of(scene).one_at_a_time);
}

TEST(DesktopYield, DesktopFpsOfZeroNeverGivesWayToARenderer) {
    Scenario scene = Scenario{}.gpu(4).policy("<desktop_fps>0</desktop_fps>");
    scene.desktop.has_renderer = true;
    EXPECT_FALSE(desktop_yield_of(scene).follow_frames);
    EXPECT_FALSE(desktop_yield_of(scene).one_at_a_time);
}

TEST(Allowance, FallsAtOnceRisesInStepsAndIgnoresNoise) {
    EXPECT_EQ(next_allowance(percent(100), 100ms, 90ms), percent(100));
    EXPECT_EQ(next_allowance(percent(100), 100ms, 70ms), percent(40));
    EXPECT_EQ(next_allowance(percent(100), 100ms, 10ms), percent(10));
    EXPECT_EQ(next_allowance(percent(10), 100ms, 100ms), percent(20));
}

}  // namespace
}  // namespace divvy
