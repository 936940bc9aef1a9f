// Reading sysfs and /proc, from real cards' recordings and from the kernel's documented examples.
#include <gmock/gmock.h>
#include <unistd.h>

#include "model/base/text.h"
#include "sensors/card_reader.h"
#include "sensors/process_scan-posix.h"

namespace divvy {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

class SystemFiles : public testing::Test {
protected:
    void TearDown() override { remove_path(root); }

    void put(const std::string& name, const std::string& text) const {
        ASSERT_TRUE(make_folder((root / name).parent_path()));
        ASSERT_TRUE(write_file(root / name, text + '\n'));
    }

    const Path root = Path{testing::TempDir()} / fmt::format("divvy-sensors-{}", getpid());
};

std::string summary_of(const SensorReadings& readings) {
    const auto text = [](std::optional<double> figure) {
        return figure ? fmt::format("{:.1f}", *figure) : "-";
    };
    return fmt::format("{} {} {} {}", text(readings.celsius), text(readings.watts),
                       text(readings.fan_percent),
                       readings.memory_used ? std::to_string(readings.memory_used->count) : "-");
}

// Each counter of energy gains 10 J for each of its number between the two readings.
TEST_F(SystemFiles, EveryRecordedCardReadsRight) {
    const std::map<std::string, std::string> expected{
        {"amd-hd7870", "27.0 - 20.0 -"},         {"amd-phoenix", "25.0 3.1 - 1272893440"},
        {"amd-r7-240", "52.0 - 40.4 495321088"}, {"amd-rx5500xt", "48.0 16.0 0.0 -"},
        {"amd-rx5700xt", "58.0 29.0 0.9 -"},     {"amd-rx580", "44.0 41.0 18.6 536870912"},
        {"amd-rx6600", "28.0 3.0 45.0 -"},       {"amd-rx6600xt", "35.0 3.0 0.0 -"},
        {"amd-rx7600s", "53.0 1.0 0.0 -"},       {"amd-rx7700s", "34.0 1.0 0.0 -"},
        {"amd-rx7900xtx", "53.0 68.0 0.0 -"},    {"amd-rx9070", "48.0 49.0 32.4 -"},
        {"amd-rx9070xt", "42.0 55.0 24.5 -"},    {"amd-strixpoint", "38.0 9.1 - 514580480"},
        {"amd-vangogh", "56.0 3.2 - -"},         {"amd-vega56", "38.0 8.0 0.1 16613376"},
        {"intel-a380-i915", "55.0 10.0 - -"},    {"intel-a380-xe", "56.0 20.0 - -"},
        {"intel-b580", "54.0 10.0 57.2 -"},      {"intel-cometlake", "- - - -"},
        {"intel-tigerlake", "- - - -"}};
    const Result<std::string> table = read_file(Path{SHARED_FILES} / "data/gpu-sensors.tsv");
    if (!table) GTEST_SKIP() << table.error();
    std::map<std::string, CardHwmon> cards;
    std::map<std::string, std::string> later;
    for (const std::string& line : split_lines(table->substr(table->find('\n') + 1))) {
        const std::string name = replace_all(line.substr(0, line.rfind('\t')), "\t", "/");
        const std::string value = line.substr(line.rfind('\t') + 1);
        put(name, value);
        const std::string card = line.substr(0, line.find('\t'));
        cards.try_emplace(card, root / card);
        if (const auto number = between(name, "/energy", "_input"))
            later[name] =
                std::to_string(std::stoll(value) + 10'000'000LL * parse_integer(*number).value());
    }
    for (auto& [name, card] : cards) card.read(Seconds{0});
    for (const auto& [name, value] : later) put(name, value);
    std::map<std::string, std::string> found;
    for (auto& [name, card] : cards) found[name] = summary_of(card.read(Seconds{1}).readings);
    for (const auto& [name, summary] : expected) EXPECT_EQ(found[name], summary) << name;
}

TEST_F(SystemFiles, WhatACardCannotMeanIsUnknown) {
    put("hwmon/hwmon0/temp1_input", "511000");
    put("hwmon/hwmon0/temp2_input", "70000");
    put("hwmon/hwmon0/temp2_label", "mem");
    put("hwmon/hwmon0/power1_average", "");
    put("hwmon/hwmon0/energy1_input", "0");
    put("hwmon/hwmon0/fan1_input", "900");
    put("hwmon/hwmon0/fan1_max", "0");
    put("mem_info_vram_used", "18446744073709551615");
    CardHwmon card{root};
    card.read(Seconds{0});
    EXPECT_EQ(card.read(Seconds{1}).readings, SensorReadings{});
}

TEST_F(SystemFiles, ACardIsFoundAgainAfterItsDriverWasReloaded) {
    put("hwmon/hwmon3/temp1_input", "40000");
    CardHwmon card{root};
    card.read(Seconds{0});
    ASSERT_TRUE(move_file(root / "hwmon/hwmon3", root / "hwmon/hwmon10"));
    EXPECT_EQ(card.read(Seconds{1}).readings.celsius, 40);
}

TEST_F(SystemFiles, ABuiltInGpuHasNoMemoryOfItsOwnToRunOutOf) {
    put("mem_info_vram_total", "4294967296");
    EXPECT_EQ(CardHwmon{root}.read({}).dedicated_memory, Bytes{1LL << 32});
    put("hwmon/hwmon0/in1_label", "vddnb");
    put("hwmon/hwmon0/in1_input", "700");
    EXPECT_EQ(CardHwmon{root}.read({}).dedicated_memory, std::nullopt);
}

TEST_F(SystemFiles, TheCpusAreReadAtTheirPackages) {
    put("hwmon/hwmon0/name", "nvme");
    put("hwmon/hwmon0/temp1_input", "1");
    put("thermal/thermal_zone1/type", "cpu-thermal");
    EXPECT_THAT(cpu_temperature_files(root), ElementsAre(root / "thermal/thermal_zone1/temp"));
    put("hwmon/hwmon1/name", "k10temp");
    for (const auto& [number, label] : {std::pair{1, "Tctl"}, {2, "Tdie"}, {3, "Tccd1"}}) {
        put(fmt::format("hwmon/hwmon1/temp{}_label", number), label);
        put(fmt::format("hwmon/hwmon1/temp{}_input", number), "50000");
    }
    EXPECT_THAT(cpu_temperature_files(root), ElementsAre(root / "hwmon/hwmon1/temp2_input"));
}

TEST(CardReader, NeverReadsACardThatSleepsAndLetsAnIdleOneFallAsleep) {
    Sleep sleep = Sleep::asleep;
    int reads = 0;
    CardReader card{
        {[&] { return sleep; }, [&](Seconds) { return SensorSample{.readings{1.0 * ++reads}}; }}};
    Seconds now{};
    const auto reads_in_a_minute = [&](const SensorRequest& request) {
        reads = 0;
        for (int second = 0; second < 60; ++second) card.read(request, now += Seconds{1});
        return reads;
    };
    EXPECT_EQ(reads_in_a_minute({}), 0);
    sleep = Sleep::able;
    EXPECT_EQ(reads_in_a_minute({.lets_sleep = true}), 2);
    EXPECT_EQ(reads_in_a_minute({}), 60);
}

std::string handle(const std::string& driver, int id, const std::string& rest) {
    return fmt::format(
        "pos:\t0\nflags:\t02100002\ndrm-driver:\t{}\ndrm-client-id:\t{}\ndrm-pdev:\t0000:03:00.0\n{"
        "}",
        driver, id, rest);
}

ProgramUse use_in_a_second(const std::string& driver, const std::string& before,
                           const std::string& now) {
    return use_between(read_drm_client(handle(driver, 1, before)).value(),
                       read_drm_client(handle(driver, 1, now)).value(), Seconds{1});
}

TEST(DrmUsage, ReadsEachDriversWayOfCounting) {
    const ProgramUse amd = use_in_a_second(
        "amdgpu", "drm-engine-gfx:\t100000000 ns",
        "drm-memory-vram:\t2048 KiB\ndrm-resident-vram:\t2 MiB\ndrm-memory-gtt: \t8192 KiB\n"
        "drm-engine-gfx:\t600000000 ns\ndrm-engine-dec:\t250000000 ns\ndrm-engine-dma:\t900000000 "
        "ns");
    EXPECT_EQ(std::tuple(amd.compute, amd.video, amd.memory),
              std::tuple(0.5, 0.25, Bytes{2 << 20}));
    const ProgramUse i915 =
        use_in_a_second("i915", "",
                        "drm-resident-local0:\t4096\ndrm-engine-render:\t0 ns\n"
                        "drm-engine-video:\t500000000 ns\ndrm-engine-capacity-video:\t2");
    EXPECT_EQ(std::tuple(i915.compute, i915.video, i915.memory), std::tuple(0, 0.25, Bytes{4096}));
    const ProgramUse xe = use_in_a_second(
        "xe", "drm-cycles-rcs:\t1000\ndrm-total-cycles-rcs:\t50000",
        "drm-resident-vram0:\t16 KiB\ndrm-cycles-rcs:\t4000\ndrm-total-cycles-rcs:\t54000");
    EXPECT_EQ(std::tuple(xe.compute, xe.video, xe.memory), std::tuple(0.75, 0, Bytes{16 << 10}));
    EXPECT_EQ(use_in_a_second("amdgpu", "drm-engine-gfx:\t9 ns", "drm-engine-gfx:\t5 ns").compute,
              0);
    EXPECT_FALSE(read_drm_client("pos:\t0\nflags:\t02\n"));
}

TEST_F(SystemFiles, ANewProcessCountsFromItsFirstSampleAndASharedHandleOnce) {
    put("proc/1/fdinfo/0", "pos:\t0");
    ProcessScan scan{root / "proc", root};
    EXPECT_THAT(scan.read(Seconds{1}), IsEmpty());
    for (const char* file : {"proc/70/fdinfo/4", "proc/71/fdinfo/4", "proc/71/fdinfo/9"})
        put(file, handle("amdgpu", 5, "drm-engine-gfx:\t500000000 ns"));
    EXPECT_THAT(scan.read(Seconds{2}).at(0).programs,
                ElementsAre(AllOf(Field(&ProgramUse::pid, 71), Field(&ProgramUse::compute, 0.5))));
    remove_path(root / "proc/71");
    put("proc/70/fdinfo/4", "pos:\t0");
    EXPECT_THAT(scan.read(Seconds{3}).at(0).programs, IsEmpty());
}

TEST_F(SystemFiles, AnOldProcessThatOpensACardIsFoundWithinAMinute) {
    put("proc/70/fdinfo/0", "pos:\t0");
    ProcessScan scan{root / "proc", root};
    scan.read(Seconds{0});
    put("proc/70/fdinfo/4", handle("amdgpu", 5, "drm-engine-gfx:\t90000000000 ns"));
    const CardUse card = scan.read(Seconds{60}).at(0);
    EXPECT_THAT(card.programs, ElementsAre(Field(&ProgramUse::compute, DoubleNear(0, 1e-9))));
    EXPECT_FALSE(card.has_all_users);
}

TEST_F(SystemFiles, ASleepingCardOfIntelsIsNotAskedWhoUsesIt) {
    put("proc/70/fdinfo/4", handle("xe", 5, "drm-resident-vram0:\t1"));
    ProcessScan scan{root / "proc", root};
    scan.read(Seconds{0});
    put("0000:03:00.0/power/runtime_status", "suspended");
    put("proc/70/fdinfo/4", handle("xe", 5, "drm-resident-vram0:\t2"));
    EXPECT_EQ(scan.read(Seconds{100}).at(0).memory_used, Bytes{1});
    put("0000:03:00.0/power/runtime_status", "active");
    EXPECT_EQ(scan.read(Seconds{101}).at(0).memory_used, Bytes{2});
}

}  // namespace
}  // namespace divvy
