// Which mechanism enforces a slice, and how that shapes it.
#include <gmock/gmock.h>

#include "gpu/gate_environment.h"
#include "scenario.h"

namespace divvy {
namespace {

Scenario hopper(const std::string& policy) {
    Scenario scene = Scenario{}.gpu(132, unsplittable).policy(policy).gpu_tasks("a", 1);
    Device& device = scene.gpus[0].device;
    std::tie(device.nvidia_major, device.cuda_index, device.cuda_version) = std::tuple{9, 0, 13000};
    return scene;
}

Scenario rocm(const std::string& architecture) {
    Scenario scene = Scenario{}.gpu(40, unsplittable).max_percent(25).gpu_tasks("a", 1);
    Device& device = scene.gpus[0].device;
    device.platform = "AMD Accelerated Parallel Processing | OpenCL 2.1";
    device.driver_version = "3581.0 (HSA1.1,LC)";
    device.architecture = architecture;
    return scene.run();
}

TEST(Mechanism, AutoChoosesNeitherGreenContextsNorMps) {
    EXPECT_EQ(hopper("").run().seat_of("a_0").mechanism, EnforceWith::time_gate);
}

TEST(Mechanism, GranulesAreWholeAndNeverIncludeAReservedUnit) {
    Scenario scene = hopper("<enforce_with>green_context</enforce_with>");
    EXPECT_EQ(Scenario{scene}.run().seat_of("a_0").lane.units, units(4, 131));
    EXPECT_EQ(scene.max_percent(25).run().seat_of("a_0").lane.units, units(92, 131));
    EXPECT_NEAR(scene.seat_of("a_0").time.percent(), 100.0 * 33 / 40, 0.001);
}

TEST(Mechanism, OneThatTheGpuLacksGivesWayToTheTimeGate) {
    const GpuSeat seat =
        hopper("<enforce_with>cu_mask</enforce_with>").max_percent(25).run().seat_of("a_0");
    EXPECT_EQ(seat.mechanism, EnforceWith::time_gate);
    EXPECT_EQ(seat.time, percent(25));
}

TEST(Mechanism, AMaskCountsPairsOfUnitsFromGfx10On) {
    const auto mask = [](const Scenario& scene) {
        return gate_environment(scene.gpus[0], scene.seat_of("a_0")).at("HSA_CU_MASK");
    };
    EXPECT_EQ(mask(rocm("gfx906:sramecc+")), "0:30-39");
    EXPECT_EQ(mask(rocm("gfx1030")), "0:60-79");
}

TEST(SuspendCycles, FollowEachOtherAndAreNeverForTheDesktopsUnitAlone) {
    Scenario scene = Scenario{}.gpu(4, unsplittable).gpu_tasks("a", 1).run();
    EXPECT_EQ(scene.seat_of("a_0").cycle, std::nullopt);
    scene.gpu_tasks("b", 1).percent_for("a", 50).percent_for("b", 20).run();
    EXPECT_EQ(scene.seat_of("a_0").cycle, (Cycle{percent(0), percent(50)}));
    EXPECT_EQ(scene.seat_of("b_0").cycle, (Cycle{percent(50), percent(20)}));
}

}  // namespace
}  // namespace divvy
