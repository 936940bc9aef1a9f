// What becomes of an app's other tasks when some fail, or the computer cannot start them.
#include <gmock/gmock.h>

#include "effects_text.h"
#include "scenario.h"
#include "state/project_events.h"

namespace divvy::app_holds {
namespace {

using namespace std::chrono_literals;
using namespace task_event;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

struct HundredTasks : testing::Test {
    // Ends all that run, and gives what that has logged.
    std::string end_with(const ExitFacts& facts, const std::string& errors = "") {
        std::string log;
        for (const std::string& name : scene.running())
            log += log_of(scene.send(name, Exited{.facts = facts, .slot = {errors}})) + '\n';
        scene.runs.clear();
        scene.run();
        return log;
    }
    int failed() { return scene.project("a").failed; }
    bool is_asked(const std::string& name) const {
        return std::ranges::any_of(scene.fetch().contacts, [&](const Contact& contact) {
            return contact.project_url == Scenario::url(name) && !contact.work.empty();
        });
    }

    Scenario scene = Scenario{}.cpu_tasks("a", 100).run();
};

TEST_F(HundredTasks, OfAnAppThatAlwaysFailsAreHeldAndOneIsTriedAtGrowingPauses) {
    scene.project("a").account.authenticator = "secret";
    EXPECT_THAT(end_with({.exit_code = 127}, "key secret\nlibfoo.so: not found\n"),
                AllOf(HasSubstr("are held, as 3 in a row have failed"),
                      HasSubstr("libfoo.so: not found"), Not(HasSubstr("secret"))));
    EXPECT_THAT(scene.reason_for("a_50"), HasSubstr("the last 4 tasks of a_cpu failed"));
    for (const Seconds pause : {2s, 4s, 8s, 16s}) {
        EXPECT_EQ(scene.plan().valid_until, scene.now + pause);
        EXPECT_THAT(scene.pass(pause - 1s).running(), IsEmpty());
        ASSERT_THAT(scene.pass(1s).running(), SizeIs(1));
        EXPECT_EQ(scene.running()[0] == "a_99", pause == 16s);
        EXPECT_THAT(end_with({.exit_code = 127}), Not(HasSubstr("are held")));
    }
    EXPECT_EQ(failed(), 8);
}

TEST_F(HundredTasks, ThatAreHeldAreNotAskedForAndLeaveTheirPlaceToAnotherProject) {
    scene.project("b");
    end_with({.exit_code = 127});
    EXPECT_FALSE(is_asked("a"));
    EXPECT_TRUE(is_asked("b"));
    EXPECT_THAT(scene.cpu_tasks("a", 1, 1, "other").run().running(), SizeIs(1));
}

TEST_F(HundredTasks, AllGoOnOnceTheOneThatIsTriedOutlastsTheFailures) {
    scene.pass(20s);
    for (const auto& run : scene.runs)
        scene.send(run.placement.task.name, Worked{.run = &run, .time = 20s, .rec_half_life = 1h});
    const Seconds failure = scene.task("a_0").progress()->current.elapsed;
    end_with({.exit_code = 1});
    EXPECT_THAT(scene.pass(2s).running(), ElementsAre("a_4"));
    EXPECT_THAT(scene.pass(2 * failure).running(), SizeIs(1));
    EXPECT_THAT(scene.pass(2s).running(), SizeIs(4));
}

TEST_F(HundredTasks, AllGoOnAndTheNoticeGoesOnceOneSucceeds) {
    end_with({.exit_code = 1});
    apply(scene.state, UpdateProject{Scenario::url("a")}, scene.now);
    ASSERT_THAT(scene.run().running(), ElementsAre("a_4"));
    end_with({.finish_status = 0});
    EXPECT_THAT(scene.send("a_4", OutputsSealed{}).withdrawn_notices, SizeIs(1));
    EXPECT_THAT(scene.run().running(), SizeIs(4));
}

TEST_F(HundredTasks, ThatRunGoOnWhileTheOthersAreHeld) {
    for (const char* name : {"a_0", "a_1", "a_2"}) scene.send(name, Exited{{.signal = 11}});
    std::erase_if(scene.runs, [](const auto& run) { return run.placement.task.name != "a_3"; });
    EXPECT_THAT(scene.run().running(), ElementsAre("a_3"));
}

TEST_F(HundredTasks, AreNotHeldForAbortsOrForFailuresBetweenSuccesses) {
    for (int round = 0; round < 5; ++round) {
        const std::vector<std::string> names = scene.running();
        ASSERT_THAT(names, SizeIs(4));
        scene.send(names[0], Aborted{{203, "aborted"}});
        for (const int i : {0, 1, 2}) scene.send(names[i], Exited{{.exit_code = 1}});
        scene.send(names[3], Exited{{.finish_status = 0}});
        EXPECT_THAT(scene.send(names[3], OutputsSealed{}).withdrawn_notices, IsEmpty());
        scene.runs.clear();
        scene.run();
    }
}

TEST_F(HundredTasks, ThatTheComputerCannotStartNeverFailAndGoOnWithinAMinute) {
    const ExitFacts no_process{.start_error = "Resource temporarily unavailable",
                               .lacks_resources = true};
    EXPECT_THAT(end_with(no_process), HasSubstr("as the computer cannot start them"));
    EXPECT_THAT(scene.reason_for("a_50"), HasSubstr("Resource temporarily unavailable"));
    std::size_t tries = 0;
    for (int second = 0; second < 600; ++second) {
        tries += scene.pass(1s).running().size();
        end_with(no_process);
    }
    EXPECT_EQ(failed(), 0);
    EXPECT_LT(tries, 30U);
    EXPECT_THAT(scene.pass(30s).pass(2s).running(), SizeIs(4));
}

}  // namespace
}  // namespace divvy::app_holds
