// Figures, names and limits that servers and apps expect to be as stock BOINC has them.
#include <gmock/gmock.h>

#include "host/computer/platform_names.h"
#include "model/base/boinc_codes.h"
#include "plan/gpu/gpu_choice.h"
#include "scenario.h"
#include "wire/app/app_messages.h"
#include "wire/app/init_data.h"

namespace divvy::stock_work {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

double teraflops(std::string_view type, const Device& device) {
    return Gpu{.type = std::string{type}, .device = device}.peak_flops() / 1e12;
}

double nvidia(int major, int minor, int units, int clock) {
    return teraflops(
        nvidia_type,
        {.units = units, .clock_mhz = clock, .nvidia_major = major, .nvidia_minor = minor});
}

// For these cards stock's figure is also the maker's.
TEST(PeakFlops, GoesByAnNvidiaCardsGeneration) {
    EXPECT_NEAR(nvidia(3, 0, 8, 1006), 3.09, 0.01);    // GTX 680
    EXPECT_NEAR(nvidia(6, 0, 56, 1480), 10.6, 0.05);   // P100
    EXPECT_NEAR(nvidia(6, 1, 20, 1733), 8.87, 0.01);   // GTX 1080
    EXPECT_NEAR(nvidia(7, 0, 80, 1530), 15.7, 0.05);   // V100
    EXPECT_NEAR(nvidia(7, 5, 40, 1590), 8.14, 0.01);   // T4
    EXPECT_NEAR(nvidia(8, 0, 108, 1410), 19.5, 0.05);  // A100
    EXPECT_NEAR(nvidia(8, 9, 46, 2475), 29.1, 0.05);   // RTX 4070
}

TEST(PeakFlops, IsStocksForOtherVendors) {
    Device device{.units = 10, .clock_mhz = 1000};
    EXPECT_DOUBLE_EQ(teraflops(intel_type, device), 0.08);
    EXPECT_DOUBLE_EQ(teraflops("Mali-G52", device), 0.08);
    EXPECT_DOUBLE_EQ(teraflops(amd_type, device), 0.8);
    device.amd_simds = 4;
    device.amd_simd_width = 16;
    device.amd_instruction_width = 1;
    EXPECT_DOUBLE_EQ(teraflops(amd_type, device), 1.28);
}

TEST(OtherVendors, AreKnownToServersByModelAndToAppsByVendor) {
    Scenario scene = Scenario{}.gpu(4).gpu_tasks("a", 1);
    scene.gpus =
        choose_gpus({{{.platform = "ARM", .is_gpu = true, .name = "Mali-T860", .vendor = "ARM"}}},
                    scene.config);
    EXPECT_EQ(scene.gpus.at(0).id, "ARM:0");
    scene.project("a").versions[0].gpu->type = "Mali-T860";
    ASSERT_THAT(scene.run().running(), ElementsAre("a_0"));
    EXPECT_THAT(write_init_data({scene.state,
                                 scene.project("a"),
                                 scene.task("a_0"),
                                 scene.config.options,
                                 scene.preferences,
                                 {},
                                 scene.gpus,
                                 scene.gpus.data()}),
                HasSubstr("<gpu_type>ARM<"));
}

TEST(TwinPlatforms, ListOneCardUnlessTheyTellTwoApart) {
    std::vector<Device> devices{
        {.platform = "P | 1", .is_gpu = true, .name = "card", .vendor = "AMD"}};
    devices.push_back(devices[0]);
    devices[1].platform += " #2";
    devices[1].is_on_twin = true;
    EXPECT_EQ(choose_gpus(devices, {}).size(), 1);
    devices[1].name = "other card";
    EXPECT_EQ(choose_gpus(devices, {}).size(), 2);
}

TEST(Platforms, AreThoseThatServersKnow) {
    EXPECT_THAT(platforms_of({"armv7l", true}), ElementsAre("arm-unknown-linux-gnueabihf"));
    EXPECT_THAT(platforms_of({"aarch64", true, true}), ElementsAre("arm-unknown-linux-gnueabihf"));
    EXPECT_THAT(platforms_of({"aarch64", false, true}),
                ElementsAre("aarch64-unknown-linux-gnu", "arm-unknown-linux-gnueabihf"));
    EXPECT_THAT(platforms_of({"i586", true}), ElementsAre("i686-pc-linux-gnu"));
    EXPECT_THAT(platforms_of({"x86_64"}), ElementsAre("x86_64-pc-linux-gnu"));
    EXPECT_THAT(platforms_of({"ppc64le"}), ElementsAre("powerpc64le-unknown-linux-gnu"));
}

TEST(Throttling, SparesAnAppThatDoesItItself) {
    Scenario scene = Scenario{}.cpu_tasks("a", 1).cpu_tasks("b", 1);
    scene.preferences.cpu_duty = {Share::from_percent(50)};
    scene.project("a").versions[0].throttles_itself = true;
    for (const divvy::Run& run : scene.run().runs) {
        EXPECT_EQ(run.placement.duty,
                  run.placement.task.name == "a_0" ? Share::whole() : Share::from_percent(50));
    }
    EXPECT_EQ(scene.runs.size(), 2);
}

struct TaskBounds : testing::Test {
    Workunit& workunit() { return scene.project("a").workunits.begin()->second; }

    // The status with which it is then aborted, or 0.
    int measure_after(Seconds time, Bytes disk = {1}) {
        scene.task("a_0").progress()->current.elapsed += time;
        scene.send("a_0",
                   task_event::Measured{
                       .disk = disk, .memory_limit = gibibytes(1), .has_kernel_running = true});
        const auto& aborted = std::get<task_state::Running>(scene.task("a_0").state).aborted;
        return aborted.value_or(TaskFailure{}).exit_status;
    }

    Scenario scene = Scenario{}.cpu_tasks("a", 1).run();
};

TEST_F(TaskBounds, OnTimeAreNotForATaskThatNeedsNoCpu) {
    workunit().fpops_bound = 1000 * scene.project("a").versions[0].speed();
    scene.project("a").non_cpu_intensive = true;
    EXPECT_EQ(measure_after(2000s), 0);
    scene.project("a").non_cpu_intensive = false;
    EXPECT_EQ(measure_after(1s), code::time_limit_exceeded);
}

TEST_F(TaskBounds, OnDiskAreCheckedEveryFiveMinutes) {
    workunit().disk_bound = {1000};
    EXPECT_EQ(measure_after(1s), 0);
    EXPECT_EQ(measure_after(200s, {5000}), 0);
    EXPECT_EQ(measure_after(100s), 0);
    EXPECT_EQ(measure_after(300s, {5000}), code::disk_limit_exceeded);
}

TEST_F(TaskBounds, OnDiskAreCheckedAtFirstToo) {
    workunit().disk_bound = {1000};
    EXPECT_EQ(measure_after(1s, {5000}), code::disk_limit_exceeded);
}

// Two tasks that are each bound to 70% of the memory, of an app that has been seen to use little.
Scenario large_tasks(const std::string& plan_class) {
    Scenario scene = Scenario{}.cpu_tasks("a", 2);
    scene.state.host.memory = gibibytes(10);
    Project& project = scene.project("a");
    project.versions[0].plan_class = plan_class;
    project.stats_for(project.versions[0]).memory_part = 0.01;
    for (auto& [name, workunit] : project.workunits) workunit.memory_bound = gibibytes(7);
    for (Task& task : project.tasks) {
        task.plan_class = plan_class;
        project.link(task);
    }
    scene.preferences.memory_limit = percent(90);
    return scene;
}

TEST(MemoryBound, IsWhatAVirtualMachineOrAStrictProjectsTaskTakes) {
    EXPECT_EQ(large_tasks("").run().running().size(), 2);
    EXPECT_EQ(large_tasks("vbox64").run().running().size(), 1);
    Scenario strict = large_tasks("");
    strict.project("a").has_strict_memory_bound = true;
    EXPECT_EQ(strict.run().running().size(), 1);
}

TEST(JobUsage, TakesThePlaceOfTheVersionsInThePlan) {
    Scenario scene = Scenario{}.cpu_tasks("a", 3);
    Project& project = scene.project("a");
    for (auto& [name, workunit] : project.workunits)
        workunit.overrides = JobOverrides{{.cpus = 2, .flops = 1e12}};
    for (Task& task : project.tasks) project.link(task);
    EXPECT_EQ(project.job_versions.size(), 1);
    EXPECT_EQ(scene.time_left("a_0"), Seconds{project.tasks[0].demand.operations / 1e12});
    EXPECT_EQ(scene.run().running().size(), 2);
}

// The elapsed time of a minute in which the gate counts that much in each second.
double counted(GateTime each_second, const GateLimit& limit) {
    LostTime lost;
    double elapsed = 0;
    for (int second = 1; second <= 60; ++second)
        elapsed +=
            lost.weight_of(1s, {second * each_second.held, second * each_second.busy}, limit);
    return elapsed;
}

TEST(ElapsedTime, LeavesOutOnlyWhatTheGateTook) {
    EXPECT_NEAR(counted({.held = 0.75s, .busy = 0.25s}, {0.25}), 15, 1e-6);
    EXPECT_NEAR(counted({.held = 0.25s, .busy = 0.25s}, {0.25}), 45, 1e-6);
    EXPECT_NEAR(counted({.held = 0s, .busy = 0.2s}, {0.25}), 60, 1e-6);
    EXPECT_NEAR(counted({.busy = 1s}, {0.25, 0.25}), 15, 1e-6);
    EXPECT_NEAR(counted({.busy = 0.2s}, {0.25, 0.25}), 51, 1e-6);
}

TEST(ElapsedTime, LeavesOutALongHoldThatIsCountedAtItsEnd) {
    LostTime lost;
    double elapsed = 0;
    for (int second = 1; second <= 1000; ++second)
        elapsed += lost.weight_of(1s, {.held = 9s * (second / 10)}, {0.1});
    EXPECT_NEAR(elapsed, 100, 10);
}

TEST(AppViews, AreOnlyAddresses) {
    const AppViews views = read_app_views(
        "<web_graphics_url>file:///etc/passwd</web_graphics_url>"
        "<remote_desktop_addr>x; rm</remote_desktop_addr>",
        {});
    EXPECT_EQ(views.web_graphics_url + views.remote_desktop, "");
}

}  // namespace
}  // namespace divvy::stock_work
