// Which threads of which cores a task is kept to.
#include <gmock/gmock.h>

#include "scenario.h"

namespace divvy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Core N has the threads N and N + 4.
Scenario four_cores() {
    return Scenario{}.cores(4, 2).policy("<pin_cpus/>");
}

TEST(Pinning, IsOffUnlessAskedFor) {
    EXPECT_THAT(Scenario{}.cores(4, 2).cpu_tasks("a", 1).run().placement_of("a_0").cpus, IsEmpty());
}

TEST(Pinning, TasksHaveACoreEachWhileThereAreEnough) {
    const Scenario scene = four_cores().cpu_tasks("a", 4).run();
    for (int task = 0; task < 4; ++task) {
        EXPECT_THAT(scene.placement_of("a_" + std::to_string(task)).cpus,
                    ElementsAre(task, task + 4));
    }
}

TEST(Pinning, OneTaskMoreSharesOneCoreAndTakesTheFirstThatComesFree) {
    Scenario scene = four_cores().cpu_tasks("a", 5).run();
    EXPECT_THAT(scene.placement_of("a_0").cpus, ElementsAre(0));
    EXPECT_THAT(scene.placement_of("a_4").cpus, ElementsAre(4));
    EXPECT_THAT(scene.finish("a_2").placement_of("a_4").cpus, ElementsAre(2, 6));
    EXPECT_THAT(scene.placement_of("a_3").cpus, ElementsAre(3, 7));
}

TEST(Pinning, AWideTaskGetsSiblingsTogether) {
    const Scenario scene = four_cores().cpu_tasks("a", 2, 4).run();
    EXPECT_THAT(scene.placement_of("a_0").cpus, ElementsAre(0, 1, 4, 5));
    EXPECT_THAT(scene.placement_of("a_1").cpus, ElementsAre(2, 3, 6, 7));
}

TEST(Pinning, AGpuTaskGetsAWholeCoreNearItsCard) {
    Scenario scene = four_cores().gpu(4).gpu_tasks("a", 1).cpu_tasks("b", 8);
    Topology& topology = scene.state.host.topology;
    topology.cores[2].node = topology.cores[3].node = 1;
    topology.device_nodes[scene.gpus[0].device.pci_address = "0000:81:00.0"] = 1;
    EXPECT_THAT(scene.run().placement_of("a_0").cpus, ElementsAre(2, 6));
    EXPECT_EQ(scene.running().size(), 1 + 6);
}

TEST(Pinning, ATaskWiderThanTheLimitIsConfinedToItEvenWithout) {
    Scenario scene = Scenario{}.cores(4, 2).cpu_tasks("a", 1, 8);
    scene.preferences.cpu_limit = {percent(50)};
    EXPECT_THAT(scene.run().placement_of("a_0").cpus, ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace divvy
