// What control groups allow.
#include <gmock/gmock.h>

#include "host/computer/cpu_allowance.h"
#include "host/process/child_process.h"
#include "scenario.h"

namespace divvy {
namespace {

class Groups : public testing::Test {
protected:
    void TearDown() override { remove_path(root_); }

    GroupLimits limits_with(const std::map<std::string, std::string>& files) {
        for (const auto& [name, text] : files) {
            EXPECT_TRUE(make_folder((root_ / name).parent_path()));
            EXPECT_TRUE(write_file(root_ / name, text + '\n'));
        }
        return read_group_limits(root_);
    }

private:
    Path root_ = Path{testing::TempDir()} / ("divvy-groups-" + std::to_string(own_process_id()));
};

TEST_F(Groups, TheTightestOfAGroupAndItsAncestorsCounts) {
    const GroupLimits limits =
        limits_with({{"proc/self/cgroup", "0::/system.slice/divvy.service"},
                     {"sys/fs/cgroup/system.slice/cpu.max", "250000 100000"},
                     {"sys/fs/cgroup/system.slice/memory.max", "max"},
                     {"sys/fs/cgroup/system.slice/divvy.service/cpu.max", "max 100000"},
                     {"sys/fs/cgroup/system.slice/divvy.service/memory.max", "2147483648"}});
    EXPECT_EQ(limits.cpus, 2.5);
    EXPECT_EQ(limits.memory, gibibytes(2));
}

TEST_F(Groups, AContainerUnderTheFirstVersionFindsItsOwnAtTheTop) {
    const GroupLimits limits =
        limits_with({{"proc/self/cgroup", "4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f"},
                     {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                     {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                     {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"}});
    EXPECT_EQ(limits.cpus, 2);
    EXPECT_EQ(limits.memory, std::nullopt);
}

TEST(AllowedCpus, AreWholeAtLeastOneAndWithinTheMask) {
    const Topology topology = Scenario{}.cores(2, 2).state.host.topology;
    EXPECT_EQ(allowed_cpus(topology, {}), 4);
    EXPECT_EQ(allowed_cpus(topology, {2.5}), 2);
    EXPECT_EQ(allowed_cpus(topology, {0.5}), 1);
    EXPECT_EQ(allowed_cpus(topology, {16}), 4);
}

}  // namespace
}  // namespace divvy
