// When the units that are reserved for the desktop hold, and when they lapse.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "plan/gpu/gpu_report.h"
#include "plan/gpu/project_slices.h"
#include "scenario.h"
#include "view/gpu_text.h"

namespace divvy {
namespace {

constexpr const char* one_unit_set = "<reserve_compute_units>1</reserve_compute_units>";

Scenario three_tasks_on_an_idle_computer(Splitting splitting = unsplittable) {
    Scenario scene = Scenario{}.gpu(14, splitting).gpu_tasks("a", 3, 0.33);
    scene.desktop.sees_all_input = true;
    return scene;
}

void expect_nothing_to_enforce(Scenario scene) {
    const GpuPlan gpu = scene.run().plan().gpus.at(0);
    EXPECT_EQ(scene.assignment_of("a_0").time, percent(100));
    EXPECT_EQ(scene.assignment_of("a_0").lane.units, units(0, 13));
    EXPECT_EQ(scene.assignment_of("a_0").cycle, std::nullopt);
    EXPECT_EQ(gpu.yield.longest_backlog, Seconds{0});
    EXPECT_FALSE(gpu.yield.one_at_a_time || gpu.yield.watch_for_slowdown);
    EXPECT_EQ(gpu.shrunk_because, "");
}

void expect_a_unit_reserved(Scenario scene) {
    const GpuPlan gpu = scene.run().plan().gpus.at(0);
    EXPECT_EQ(gpu.boinc_part.share, Share::ratio(13, 14));
    EXPECT_FALSE(gpu.reserve_has_lapsed);
    EXPECT_EQ(gpu.shrunk_because, "");
}

TEST(Reserve, TheDefaultOneInTimeLapsesOnAnIdleComputer) {
    expect_nothing_to_enforce(three_tasks_on_an_idle_computer());
}

TEST(Reserve, ItHoldsOnInputBesideARendererAndWhereInputCannotBeSeen) {
    for (const Desktop& desktop : {Desktop{.is_in_use = true, .sees_all_input = true},
                                   Desktop{.sees_all_input = true, .has_renderer = true},
                                   Desktop{.sees_all_input = false}}) {
        Scenario scene = three_tasks_on_an_idle_computer();
        scene.desktop = desktop;
        expect_a_unit_reserved(scene);
        EXPECT_GT(scene.plan().gpus[0].yield.longest_backlog, Seconds{0});
    }
}

TEST(Reserve, ARendererThatTheGpuIsToldToIgnoreDoesNotBringItBack) {
    Scenario scene = three_tasks_on_an_idle_computer().policy("<desktop_fps>0</desktop_fps>");
    scene.desktop.has_renderer = true;
    expect_nothing_to_enforce(scene);
}

TEST(Reserve, OneThatTheUserHasSetAlwaysHolds) {
    const Scenario scene = three_tasks_on_an_idle_computer().policy(one_unit_set);
    expect_a_unit_reserved(scene);
    EXPECT_GT(scene.plan().gpus[0].yield.longest_backlog, Seconds{0});
}

TEST(Reserve, OneInSpaceAlwaysHolds) {
    Scenario scene = three_tasks_on_an_idle_computer(splittable);
    expect_a_unit_reserved(scene);
    EXPECT_EQ(scene.run().assignment_of("a_0").lane.units, units(1, 13));
}

TEST(Reserve, AGpuThatDrivesNoDisplayHasNoneUnlessItIsSet) {
    Scenario scene = three_tasks_on_an_idle_computer();
    scene.gpus[0].device.drives_display = false;
    for (const bool is_in_use : {false, true}) {
        scene.desktop = {.is_in_use = is_in_use};
        expect_nothing_to_enforce(scene);
    }
    expect_a_unit_reserved(scene.policy(one_unit_set));
}

TEST(Reserve, ItComesAndGoesWithoutStoppingATask) {
    Scenario scene = three_tasks_on_an_idle_computer().run();
    for (const bool is_in_use : {true, false, true}) {
        scene.desktop.is_in_use = is_in_use;
        const std::vector<Step> steps = reconcile(scene.plan(), scene.world());
        EXPECT_EQ(steps.size(), 3U);
        for (const Step& step : steps) {
            EXPECT_EQ(step.action, Action::adjust);
            EXPECT_FALSE(step.placement.leaving);
            EXPECT_EQ(step.placement.assignment->time, Share::ratio(is_in_use ? 13 : 14, 14));
        }
        scene.run();
    }
}

TEST(Reserve, ItsTimeGoesToTheProjectsWithoutAPercentage) {
    Scenario scene = three_tasks_on_an_idle_computer().gpu_tasks("b", 1).percent_for("b", 25).run();
    EXPECT_EQ(scene.assignment_of("b_0").time, percent(25));
    EXPECT_EQ(scene.assignment_of("a_0").time, percent(75));
}

TEST(Reserve, ItsLapseLiftsNoOtherLimit) {
    Scenario scene = three_tasks_on_an_idle_computer().max_percent(95);
    EXPECT_EQ(scene.run().assignment_of("a_0").time, percent(95));
    scene.policy("<shrink_for><program>game</program><percent>96</percent></shrink_for>");
    scene.desktop.programs = {"game"};
    EXPECT_EQ(scene.run().assignment_of("a_0").time, percent(96));
    EXPECT_EQ(scene.plan().gpus[0].shrunk_because, "game is running");
}

TEST(Reserve, ServersAreToldOfThePartThatTheyCanCountOn) {
    Scenario scene = three_tasks_on_an_idle_computer();
    EXPECT_EQ(slices_of(scene.project("a"), scene.world()).at(0).share, Share::ratio(13, 14));
}

TEST(Reserve, TheReportSaysWhatHoldsNow) {
    using testing::HasSubstr;
    Scenario scene = three_tasks_on_an_idle_computer();
    const auto text = [&] {
        return join(render_gpu(describe_gpu(scene.gpus[0], scene.plan(), scene.world()), {}), "\n");
    };
    EXPECT_THAT(text(),
                HasSubstr("100% (at most 100%, nothing reserved while the computer is idle)"));
    scene.desktop.is_in_use = true;
    EXPECT_THAT(text(),
                HasSubstr("92.9% (at most 100%, 1 unit reserved as time until the computer"));
    scene.policy(one_unit_set);
    EXPECT_THAT(text(), HasSubstr("92.9% (at most 100%, 1 unit reserved as time)"));
}

}  // namespace
}  // namespace divvy
