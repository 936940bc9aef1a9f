// What the user, a server or the network does to a whole project.
#include <gmock/gmock.h>

#include "effects_text.h"
#include "scenario.h"
#include "state/project_events.h"

namespace divvy::project_steps {
namespace {

using namespace std::chrono_literals;

struct AProject : testing::Test {
    Effects send(const auto& event) { return apply(scene.state, event, scene.now); }

    Scenario scene = Scenario{}.cpu_tasks("a", 2).cpu_tasks("b", 1).run();
    std::string url = Scenario::url("a");
};

TEST_F(AProject, IsLeftAloneLongerAfterEachFailureUntilTheUserUpdatesIt) {
    for (const Seconds pause : {120s, 240s, 480s}) {
        send(SchedulerFailed{.url = url, .cause = "timeout", .chance = 1});
        EXPECT_EQ(scene.project("a").no_contact_before, scene.now + pause);
    }
    scene.state.hangs = {{url, "a", "card0"}, {Scenario::url("b"), "b", "card0"}};
    send(UpdateProject{url});
    EXPECT_EQ(scene.fetch().contacts.at(0).reason, ContactReason::user_request);
    EXPECT_EQ(scene.state.hangs.size(), 1);
}

TEST_F(AProject, ThatIsResetLosesItsOwnTasksSlotsAndFiles) {
    scene.project("a").files = {{"sticky", {.name = "sticky", .sticky = true}},
                                {"mine", {.name = "mine", .is_user_file = true}}};
    const Effects effects = send(ResetProject{url});
    EXPECT_EQ(std::tuple(effects.slots.size(), effects.save), std::tuple(2, When::now));
    EXPECT_TRUE(effects.must_delete);
    EXPECT_THAT(effects.unneeded_files, testing::ElementsAre(FileId{url, "sticky"}));
    EXPECT_EQ(std::tuple(scene.state.task_count(), scene.state.projects.size()), std::tuple(1, 2));
}

TEST_F(AProject, ThatIsDetachedIsGone) {
    EXPECT_EQ(log_of(send(ResetProject{url, true})), "Detaching from project");
    EXPECT_EQ(scene.state.project(url), nullptr);
}

TEST_F(AProject, MovesOnlyWhileNoTaskOfItIsWorkedOn) {
    using namespace task_state;
    Project& project = scene.project("b");
    project.moved_to = "https://new.example/";
    for (const TaskState& state : std::vector<TaskState>{Running{}, CheckingGpu{}, Finishing{}}) {
        project.tasks[0].state = state;
        EXPECT_FALSE(is_ready_to_move(project)) << state.index();
    }
    project.tasks[0].state = Uploading{};
    EXPECT_TRUE(is_ready_to_move(project));
}

TEST_F(AProject, FollowsANewUrlButNeverToPlainHttp) {
    for (const char* offered : {"", "https://A.example", "http://new.example/"})
        EXPECT_TRUE(is_nothing(send(UrlOffered{url, offered}))) << offered;
    send(UrlOffered{url, "https://new.example"});
    EXPECT_EQ(scene.project("a").moved_to, "https://new.example/");

    const Effects effects = send(ProjectMoved{url, "https://new.example/"});
    EXPECT_EQ(effects.slots.at(0).task.project_url, "https://new.example/");
    EXPECT_EQ(effects.log.at(0).urgency, Urgency::alert);
}

}  // namespace
}  // namespace divvy::project_steps
