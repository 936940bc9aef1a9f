// The sandbox's pure rules: which paths are shut, for whom it is lifted, and what then waits.
#include <gmock/gmock.h>

#include "host/sandbox/file_rules.h"
#include "plan/limits/sandboxing.h"
#include "scenario.h"

namespace divvy {
namespace {

std::vector<Path> other_places(const Path& path, const std::string& more_mounts) {
    return other_places_of(std::array{path}, "1 0 8:1 / / rw - ext4 /dev/a rw\n" + more_mounts);
}

TEST(FileRules, LetAnAppChangeItsOwnFilesAndThoseAwayFromWhatIsShut) {
    const FileRules rules{.shut = {"/var/lib/divvy"}, .own = {"/var/lib/divvy/slots/1"}};
    for (const char* path : {"/tmp", "/var/lib/divvy2", "/var/lib/divvy/slots/1/a"})
        EXPECT_TRUE(rules.may_change(path)) << path;
    for (const char* path : {"/", "/var/lib", "/var/lib/divvy", "/var/lib/divvy/slots/10"})
        EXPECT_FALSE(rules.may_change(path)) << path;
}

TEST(FileRules, FindEachMountThatShowsAFolderOrAPartOfIt) {
    using testing::ElementsAre;
    EXPECT_THAT(other_places("/home", "2 1 8:2 / /mnt rw\n3 1 8:1 /homer /x rw"), ElementsAre());
    EXPECT_THAT(other_places("/home", "2 1 8:1 / /mnt/a\\040b rw"), ElementsAre("/mnt/a b/home"));
    EXPECT_THAT(other_places("/home", "2 1 8:1 /home/ann/x /srv rw"), ElementsAre("/srv"));
    EXPECT_THAT(other_places("/home", "2 1 8:2 /people/ann /home/ann rw\n3 1 8:2 / /big rw"),
                ElementsAre("/big/people/ann"));
    EXPECT_THAT(other_places("/d/boinc", "2 1 8:2 /@d /d rw\n3 1 8:2 / /pool rw"),
                ElementsAre("/pool/@d/boinc"));
}

TEST(SandboxSetting, OfAProjectOutranksThatOfAllAndOneInADeviceIsForThatGpu) {
    const std::string project = "<project><url>https://a.example/</url><sandbox>";
    Scenario scene = Scenario{}.gpu(4).gpu(4);
    const Policy& policy = scene.config.policy;
    EXPECT_TRUE(policy.sandboxes("https://a.example/"));
    scene.policy("<sandbox>0</sandbox>" + project + "1</sandbox></project><device><id>card1</id>" +
                 project + "0</sandbox></project></device>");
    EXPECT_FALSE(policy.sandboxes("https://b.example/"));
    EXPECT_TRUE(policy.sandboxes("http://a.example"));
    EXPECT_TRUE(policy.sandboxes("https://a.example/", scene.gpus.data()));
    EXPECT_FALSE(policy.sandboxes("https://a.example/", &scene.gpus[1]));
}

TEST(SandboxSetting, HoldsAVirtualMachinesTaskOnlyWhereThereIsASandbox) {
    Scenario scene = Scenario{}.cpu_tasks("a", 1);
    scene.project("a").versions[0].files = {
        {.file_name = "vboxwrapper_26207", .main_program = true}};
    const auto is_held = [&] {
        return is_held_by_sandbox(scene.project("a"), scene.project("a").versions[0],
                                  scene.world());
    };
    EXPECT_FALSE(is_held());
    scene.state.host.has_sandbox = true;
    EXPECT_TRUE(is_held());
    EXPECT_THAT(scene.reason_for("a_0"), testing::HasSubstr("<sandbox>0</sandbox>"));
    EXPECT_THAT(virtualiser_notice(scene.world()), testing::HasSubstr("https://a.example/=0"));
    scene.policy("<sandbox>0</sandbox>");
    EXPECT_FALSE(is_held());
    EXPECT_EQ(virtualiser_notice(scene.world()), "");
}

}  // namespace
}  // namespace divvy
