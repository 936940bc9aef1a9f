// What servers are told of a project's slices, and what the planner makes of the needs they state.
#include <gmock/gmock.h>

#include "plan/gpu/project_slices.h"
#include "scenario.h"
#include "wire/server/scheduler_reply.h"

namespace divvy {
namespace {

constexpr const char* nothing_reserved = "<reserve_compute_units>0</reserve_compute_units>";

ProjectSlice only_slice(Scenario& host, const std::string& project) {
    return slices_of(host.project(project), host.world()).at(0);
}

TEST(ProjectSlices, AreUnitsWhereTheCardSplitsAndTimeWhereItDoesNot) {
    for (const Splitting splitting : {splittable, unsplittable}) {
        Scenario host;
        host.gpu(32, splitting).gpu_tasks("poem", 1).percent_for("poem", 25);
        EXPECT_EQ(only_slice(host, "poem").share, percent(25));
        EXPECT_EQ(only_slice(host, "poem").units, splitting == splittable ? 8 : 32);
    }
}

TEST(ProjectSlices, AreAllOfBoincsPartWhereProjectsTakeTurns) {
    Scenario host;
    host.gpu(4).max_percent(50).gpu_tasks("poem", 1).gpu_tasks("seti", 1);
    EXPECT_EQ(only_slice(host, "poem").share, percent(50));
    EXPECT_FALSE(only_slice(host, "poem").is_split);
}

TEST(ProjectSlices, WithoutAPercentageShareTheRestWithThoseThatCouldUseTheCard) {
    Scenario host;
    host.gpu(8).policy(nothing_reserved).gpu_tasks("poem", 1).percent_for("poem", 50);
    host.gpu_tasks("seti", 1).gpu_tasks("wcg", 1).cpu_tasks("climate", 1);
    EXPECT_EQ(only_slice(host, "seti").share, percent(25));

    host.project("wcg").resource_share = 0;
    EXPECT_EQ(only_slice(host, "seti").share, percent(50));
    EXPECT_EQ(only_slice(host, "wcg").share, percent(50));
}

TEST(ProjectSlices, NeverTellAnOutsideProjectOfAPosingCpu) {
    Scenario host;
    host.gpu(4).gpu_tasks("poem", 1).gpus[0].is_posing = true;
    EXPECT_TRUE(slices_of(host.project("poem"), host.world()).empty());
}

TEST(StatedNeeds, ANarrowerCardRunsFewerTasksThanTheServersFractionAllows) {
    Scenario host;
    host.cores(16, 1).gpu(32).gpu(16).policy(nothing_reserved).gpu_tasks("poem", 9, 0.25);
    host.project("poem").versions[0].needs = {.units_used = 8};
    EXPECT_EQ(host.run().running().size(), 4 + 2);
}

TEST(StatedNeeds, TheUsersOwnFractionStands) {
    Scenario host;
    host.gpu(8).policy(nothing_reserved).gpu_tasks("poem", 9, 0.25);
    host.project("poem").versions[0].needs = {.units_used = 8};
    host.app_config("poem", R"(<app><name>poem</name><gpu_versions><gpu_usage>0.5</gpu_usage>
                               <cpu_usage>0.1</cpu_usage></gpu_versions></app>)");
    EXPECT_EQ(host.run().running().size(), 2);
}

TEST(StatedNeeds, ATaskWaitsForASliceWithEnoughUnits) {
    Scenario host;
    host.gpu(32).gpu_tasks("poem", 1).percent_for("poem", 25);
    host.project("poem").versions[0].needs = {.least_units = 12};
    EXPECT_THAT(host.run().reason_for("poem_0"),
                testing::HasSubstr("it needs 12 compute units, and its project has 8"));
    host.percent_for("poem", 50);
    EXPECT_EQ(host.run().running().size(), 1);
}

TEST(StatedNeeds, KeepTasksOffACardWithTooLittleMemoryOrNoDoublePrecision) {
    for (const StatedNeeds needs : {StatedNeeds{.fp64 = true}, {.least_memory = gibibytes(4)}}) {
        Scenario host;
        host.gpu(32).gpu(32).gpu_tasks("poem", 2).project("poem").versions[0].needs = needs;
        host.gpus[0].device.double_fp_config = 0;
        host.gpus[0].device.memory = gibibytes(2);
        ASSERT_EQ(host.run().running().size(), 1);
        EXPECT_EQ(host.assignment_of("poem_0").gpu_id, host.gpus[1].id);
    }
}

TEST(StatedNeeds, TheSpeedOnASliceIsKeptAsThatOnTheWholeCard) {
    for (const auto& [share, flops] :
         {std::pair{"0.25", 4e9}, {"0", 1e9}, {"-1", 1e9}, {"7", 1e9}}) {
        const auto reply = read_scheduler_reply(fmt::format(
            "<scheduler_reply><app_version><flops>1e9</flops><divvy_needs><divvy_flops_share>{}"
            "</divvy_flops_share></divvy_needs></app_version></scheduler_reply>",
            share));
        EXPECT_EQ(reply->value.catalog.versions.at(0).flops, flops);
    }
}

}  // namespace
}  // namespace divvy
