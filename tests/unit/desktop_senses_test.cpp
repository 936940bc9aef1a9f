// Input devices and displays, in made-up /dev and /sys folders.
#include <gmock/gmock.h>

#include <fcntl.h>
#include <linux/input.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/probe.h"
#include "host/computer/user_input.h"
#include "host/process/process_table.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;

class Senses : public testing::Test {
protected:
    void TearDown() override { remove_path(folder); }

    const Path folder = Path{testing::TempDir()} / ("divvy-senses-" + std::to_string(getpid()));
};

TEST_F(Senses, AKeyCountsAsInputAndASensorDoesNot) {
    make_folder(folder / "input");
    ASSERT_EQ(mkfifo((folder / "input/event0").c_str(), 0600), 0);
    const Descriptor device{open((folder / "input/event0").c_str(), O_RDWR)};
    UserInput input{folder};
    const auto last_input_after = [&](unsigned short type, Time moment) {
        const input_event event{.type = type};
        EXPECT_GT(write(device.get(), &event, sizeof event), 0);
        return input.last_input({}, moment);
    };
    EXPECT_EQ(last_input_after(EV_KEY, Time{100s}), Time{100s});
    EXPECT_EQ(last_input_after(EV_ABS, Time{200s}), Time{100s});
    EXPECT_TRUE(input.sees_input_devices());
}

TEST_F(Senses, ACardDrivesNoDisplayOnlyIfEveryConnectorSaysSo) {
    const auto connect = [&](const std::string& name, const std::string& status) {
        make_folder(folder / "01:00.0/drm/card0" / name);
        write_file(folder / "01:00.0/drm/card0" / name / "status", status + '\n');
        return has_connected_display("01:00.0", folder);
    };
    EXPECT_EQ(has_connected_display("01:00.0", folder), std::nullopt);
    EXPECT_EQ(connect("card0-DP-1", "disconnected"), false);
    EXPECT_EQ(connect("card0-DP-2", "connected"), true);
}

TEST_F(Senses, AConnectorThatCannotTellCountsOnlyWhileItIsUsedAndWritebackNever) {
    const auto drives_display = [&](const std::string& name, const std::string& status,
                                    const std::string& enabled) {
        const Path connector = folder / name / "drm/card1" / ("card1-" + name);
        make_folder(connector);
        write_file(connector / "status", status + '\n');
        write_file(connector / "enabled", enabled + '\n');
        return has_connected_display(name, folder);
    };
    EXPECT_EQ(drives_display("Writeback-1", "unknown", "disabled"), false);
    EXPECT_EQ(drives_display("Writeback-2", "connected", "enabled"), false);
    for (const auto& [name, status] : {std::pair{"Virtual-1", "connected"},
                                       {"Unknown-1", "connected"},
                                       {"SVIDEO-1", "unknown"}}) {
        EXPECT_EQ(drives_display(name, status, "disabled"), false) << name;
        EXPECT_EQ(drives_display(name, status, "enabled"), true) << name;
    }
    EXPECT_EQ(drives_display("HDMI-A-1", "connected", "disabled"), true);
}

TEST_F(Senses, ACardWithoutConnectorsDrivesNoDisplayIfItsDriverWouldListThem) {
    const auto drives_display = [&](const std::string& driver) {
        make_folder(folder / driver / "drm/card0");
        std::filesystem::create_symlink("../../bus/pci/drivers/" + driver,
                                        folder / driver / "driver");
        return has_connected_display(driver, folder);
    };
    EXPECT_EQ(drives_display("amdgpu"), false);
    EXPECT_EQ(drives_display("nvidia"), std::nullopt);
}

TEST(Limits, AFileWithoutEndIsRefused) {
    EXPECT_THAT(read_file("/dev/zero").error(),
                testing::EndsWith("longer than the limit of 64 MiB"));
}

TEST(ProgramName, IsTheSameUnderWine) {
    EXPECT_EQ(program_name("C:\\Program Files\\DVDFab.EXE"), program_name("/opt/dvdfab"));
}

}  // namespace
}  // namespace divvy
