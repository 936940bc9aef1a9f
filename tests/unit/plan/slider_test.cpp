// BOINC's part of a GPU.
#include <gmock/gmock.h>

#include "scenario.h"

namespace divvy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

GpuAssignment assignment_at(double max_percent, Splitting splitting = splittable) {
    return Scenario{}
        .gpu(4, splitting)
        .max_percent(max_percent)
        .gpu_tasks("poem", 1)
        .run()
        .assignment_of("poem_0");
}

TEST(Slider, BoincTakesTheLastUnits) {
    EXPECT_EQ(assignment_at(25).lane.units, unit(3));
    EXPECT_EQ(assignment_at(50).lane.units, units(2, 3));
    EXPECT_EQ(assignment_at(75).lane.units, units(1, 3));
    EXPECT_EQ(assignment_at(75).time, percent(100));
}

TEST(Slider, EvenAtTheTopUnitZeroStaysWithTheDesktop) {
    EXPECT_EQ(assignment_at(100).lane.units, units(1, 3));
}

TEST(Slider, TimeTrimsWhatRoundingUpAdded) {
    EXPECT_EQ(assignment_at(10).lane.units, unit(3));
    EXPECT_EQ(assignment_at(10).time, percent(40));
    EXPECT_EQ(assignment_at(40).lane.units, units(2, 3));
    EXPECT_EQ(assignment_at(40).time, percent(80));
}

TEST(Slider, AGpuThatDoesNotSplitIsLimitedInTime) {
    EXPECT_EQ(assignment_at(50, unsplittable).lane.units, units(0, 3));
    EXPECT_EQ(assignment_at(50, unsplittable).time, percent(50));
    EXPECT_EQ(assignment_at(100, unsplittable).time, percent(75));
}

TEST(Slider, TheReserveIsIgnoredOnASingleUnit) {
    EXPECT_EQ(Scenario{}.gpu(1).gpu_tasks("poem", 1).run().assignment_of("poem_0").time,
              percent(100));
}

TEST(Slider, NothingRunsAtZeroOrWithEveryUnitReserved) {
    for (const char* xml :
         {"<max_percent>0</max_percent>", "<reserve_compute_units>9</reserve_compute_units>"}) {
        Scenario scene = Scenario{}.gpu(4).policy(xml).gpu_tasks("poem", 1).run();
        EXPECT_THAT(scene.running(), IsEmpty());
        EXPECT_EQ(scene.reason_for("poem_0"), "its project has no share of ATI 0");
    }
}

TEST(Slider, ADeviceOverridesWhatAppliesToEveryGpu) {
    Scenario scene = Scenario{}.gpu(4).gpu(4).gpu_tasks("poem", 2).policy(
        "<max_percent>25</max_percent>"
        "<device><type>AMD</type><device_num>1</device_num><max_percent>50</max_percent></device>");
    scene.run();
    EXPECT_EQ(scene.assignment_of("poem_0").lane.units, unit(3));
    EXPECT_EQ(scene.assignment_of("poem_1").lane.units, units(2, 3));
}

TEST(Slider, ATighterLimitBitesAtOnceInTimeAndMovesAtTheCheckpoint) {
    Scenario scene = Scenario{}.gpu(4).max_percent(50).gpu_tasks("poem", 2).run();
    scene.max_percent(25).run();
    EXPECT_EQ(scene.assignment_of("poem_0").lane.units, units(2, 3));
    EXPECT_EQ(scene.assignment_of("poem_0").time, percent(50));

    scene.checkpoint();
    EXPECT_THAT(scene.running(), ElementsAre("poem_0"));
    EXPECT_EQ(scene.assignment_of("poem_0").lane.units, unit(3));
    EXPECT_EQ(scene.assignment_of("poem_0").time, percent(100));
}

TEST(Slider, MovingItBackInTimeKeepsTheTaskWhereItIs) {
    Scenario scene = Scenario{}.gpu(4).max_percent(50).gpu_tasks("poem", 1).run();
    scene.max_percent(25).run().max_percent(50).run();
    EXPECT_FALSE(scene.placement_of("poem_0").leaving);
    EXPECT_EQ(scene.assignment_of("poem_0").time, percent(100));
}

}  // namespace
}  // namespace divvy
