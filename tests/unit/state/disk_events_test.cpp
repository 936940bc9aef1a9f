// Who gives room back when the disk is full, and who goes on once there is more.
#include <gmock/gmock.h>

#include "model/base/boinc_codes.h"
#include "scenario.h"
#include "state/disk_events.h"

namespace divvy::disk_events {
namespace {

using namespace task_event;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

// Two tasks that began with 100 GiB free.
struct FullDisk : testing::Test {
    FullDisk() {
        for (const char* name : {"a_0", "a_1"}) scene.send(name, Scheduled{.room = gibibytes(100)});
    }
    void fill(int first, int second, bool has_lost_writes = false) {
        const std::string url = Scenario::url("a");
        apply(scene.state,
              DiskFull{{{{url, "a_0"}, gibibytes(first)},
                        {{url, "a_1"}, gibibytes(second), has_lost_writes}}},
              scene.now);
    }
    bool must_stop(const std::string& name) {
        return std::get<task_state::Running>(scene.task(name).state).must_stop();
    }

    Scenario scene = Scenario{}.cpu_tasks("a", 2);
};

TEST_F(FullDisk, FailsATaskThatIsPastItsBoundAndNoOther) {
    scene.project("a").workunits.at("a_0").disk_bound = gibibytes(1);
    fill(40, 60);
    EXPECT_FALSE(must_stop("a_1"));
    scene.send("a_0", Exited{.facts = {.exit_code = 1}, .is_disk_faulty = true});
    EXPECT_EQ(scene.task("a_0").status().exit_status, code::disk_limit_exceeded);
}

TEST_F(FullDisk, FailsSuchATaskAlsoIfItDoesNotRun) {
    scene.project("a").workunits.at("a_0").disk_bound = gibibytes(1);
    scene.send("a_0", Exited{{.told_to_quit = true}});
    fill(99, 0);
    EXPECT_EQ(scene.task("a_0").status().exit_status, code::disk_limit_exceeded);
}

TEST_F(FullDisk, ThatTasksHaveFilledWithinTheirBoundsIsFreedByTheGreediestWhichWaits) {
    fill(40, 60);
    EXPECT_EQ(std::tuple(must_stop("a_0"), must_stop("a_1")), std::tuple(false, true));
    EXPECT_THAT(scene.send("a_1", Exited{{.told_to_quit = true}}).slots,
                ElementsAre(Field(&SlotChange::kind, SlotChange::Kind::discard)));
    scene.send("a_0", Exited{{.told_to_quit = true}});
    apply(scene.state, RoomFound{gibibytes(100)}, scene.now);
    EXPECT_THAT(scene.run().reason_for("a_1"), HasSubstr("it needs 122880 MiB of free disk space"));
    apply(scene.state, RoomFound{gibibytes(120)}, scene.now);
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0", "a_1"));
}

TEST_F(FullDisk, ThatSomethingElseHasFilledCostsNoTaskItsWork) {
    fill(5, 10);
    EXPECT_FALSE(must_stop("a_0") || must_stop("a_1"));
}

TEST_F(FullDisk, SpoilsTheRunOfATaskThatWroteToItWhateverItsAppSays) {
    fill(0, 1, true);
    EXPECT_THAT(scene.send("a_1", Exited{{.finish_status = 0}}).slots,
                ElementsAre(Field(&SlotChange::kind, SlotChange::Kind::distrust)));
    EXPECT_TRUE(scene.task("a_1").is<task_state::Ready>());
}

TEST(ADownloadThatWaitsForRoom, SaysSoAndIsNotCountedOnAsWork) {
    Scenario scene = Scenario{}.cpu_tasks("a", 50);
    Project& project = scene.project("a");
    project.files["in"] = {.name = "in",
                           .state = file_state::Absent{.room_needed = gibibytes(1)},
                           .download_urls = {"down"}};
    for (Task& task : project.tasks) {
        project.workunits.at(task.name).inputs = {{"in"}};
        task.state = task_state::Downloading{};
    }
    scene.project("b");
    EXPECT_EQ(scene.reason_for("a_0"), "it needs 1024 MiB of free disk space");
    const std::vector<Contact> contacts = scene.fetch().contacts;
    ASSERT_THAT(contacts, ElementsAre(Field(&Contact::project_url, Scenario::url("b"))));
    EXPECT_EQ(contacts[0].work.at("CPU").instances, 4);
}

}  // namespace
}  // namespace divvy::disk_events
