// Measuring video memory, and planning by it.
#include <gmock/gmock.h>

#include "plan/senses/memory_ledger.h"
#include "scenario.h"
#include "state/video_memory.h"

namespace divvy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Bytes gib(double count) {
    return gibibytes(1).times(count);
}

struct Books {
    MemorySample sample{.total = gib(8), .used = gib(1), .yields = true};
    MemoryLedger ledger;
    std::map<std::string, Bytes> learned;

    const VideoMemory& run(int seconds) {
        for (int second = 0; second < seconds; ++second, sample.now += Seconds{1}) {
            ledger = next_step(ledger, sample);
            for (const auto& finding : ledger.findings) learned[finding.task.name] = finding.peak;
        }
        return ledger.memory.value();
    }

    void start(const std::string& name, double size, bool is_listed) {
        run(1);
        sample.tasks.push_back({{"url", name}});
        run(20);
        sample.used += gib(size);
        if (is_listed) sample.tasks.back().listed = gib(size);
        sample.tasks.back().has_computed = true;
    }
};

TEST(MemoryLedger, ATaskIsMeasuredOnceItComputesWhetherOrNotTheDriverListsIt) {
    for (const bool is_listed : {true, false}) {
        Books books;
        books.start("a", 3, is_listed);
        EXPECT_THAT(books.learned, IsEmpty());
        books.run(3);
        books.start("b", 2, is_listed);
        EXPECT_EQ(books.run(3).for_tasks, gib(7));
        EXPECT_EQ(books.learned, (std::map<std::string, Bytes>{{"a", gib(3)}, {"b", gib(2)}}));
    }
}

TEST(MemoryLedger, ATaskThatSetsUpSlowlyIsNotMeasuredBeforeItsGateHasSeenAKernel) {
    Books books;
    books.sample.tasks.push_back({.task = {"url", "a"}, .listed = gib(0.25), .has_gate = true});
    books.run(120);
    EXPECT_THAT(books.learned, IsEmpty());
    books.sample.tasks[0] = {{"url", "a"}, gib(3), {}, true, true};
    books.run(3);
    EXPECT_EQ(books.learned["a"], gib(3));
}

TEST(MemoryLedger, ACardIsShortOnlyOnceAnotherProgramWantsWhatIsLeft) {
    for (const bool is_listed : {true, false}) {
        Books books;
        books.start("a", 6.8, is_listed);
        EXPECT_FALSE(books.run(600).is_short);
        books.sample.used += gib(0.15);
        EXPECT_TRUE(books.run(2).is_short);

        books.sample.tasks.clear();
        books.sample.used = gib(5);
        EXPECT_LT(books.run(2).for_tasks, gib(3));
        books.sample.used = gib(1);
        EXPECT_EQ(books.run(1), (VideoMemory{gib(7)}));
    }
}

TEST(MemoryLedger, ACardThatDoesNotYieldIsNeverShort) {
    Books books;
    books.sample.yields = false;
    books.start("a", 3, true);
    books.sample.used = gib(8);
    EXPECT_FALSE(books.run(10).is_short);
}

TEST(MemoryLedger, AnUnlistedTaskThatGrowsLateIsTakenForAnotherProgramOnlyOnce) {
    Books books;
    books.start("a", 2, false);
    books.run(100);
    books.sample.used = gib(7.875);
    EXPECT_TRUE(books.run(3).is_short);
    books.sample = {gib(8), gib(1), {}, true, false, books.sample.now};
    books.run(3);
    EXPECT_EQ(books.learned["a"], gib(6.875));

    books.start("a", 2, false);
    books.sample.tasks.back().expected = books.learned["a"];
    books.run(100);
    books.sample.used = gib(7.875);
    EXPECT_FALSE(books.run(30).is_short);
}

struct MeasuredScene : Scenario {
    MeasuredScene() {
        gpu(4, unsplittable).gpu_tasks("poem", 6, 0.16);
        others_hold(0.5);
    }
    void others_hold(double size, bool is_short = false) {
        senses.gpus["card0"].memory = room_beside(gib(size), gib(4), false, is_short);
    }
    void measure(double size, bool is_final = false) {
        apply(state, VideoMemorySeen{{url("poem"), "poem_0"}, "card0", gib(size), is_final}, now);
    }
};

TEST(VideoMemory, AnAppsFirstTaskRunsAloneUntilItIsMeasured) {
    MeasuredScene scene;
    EXPECT_THAT(scene.run().run().running(), ElementsAre("poem_0"));
    EXPECT_THAT(scene.reason_for("poem_1"), HasSubstr("is being measured"));
    scene.measure(1.1);
    EXPECT_EQ(scene.run().running().size(), 3U);
    EXPECT_THAT(scene.reason_for("poem_5"), HasSubstr("1126 MiB of video memory"));
}

TEST(VideoMemory, NotEvenALoneTaskStartsWhereAGameLeavesNoRoom) {
    MeasuredScene scene;
    scene.measure(2);
    scene.others_hold(3);
    EXPECT_THAT(scene.run().running(), IsEmpty());
}

TEST(VideoMemory, AnAppThatTakesAllThatIsFreeStillStartsBesideTheDesktop) {
    MeasuredScene scene;
    scene.measure(3.8);
    EXPECT_THAT(scene.run().running(), ElementsAre("poem_0"));
}

TEST(VideoMemory, TasksQuitForItOnlyWhenItIsShortAndThenAlsoFromAPause) {
    MeasuredScene scene;
    scene.measure(1);
    scene.run().pass(Seconds{3000});
    scene.others_hold(1.5);
    EXPECT_EQ(scene.run().running().size(), 3U);

    scene.senses.gpus["card0"].shrinkage = {Share{}, "of a game"};
    scene.run();
    scene.others_hold(1.5, true);
    EXPECT_EQ(scene.run().let_stopping_tasks_end().runs.size(), 2U);
}

// Three tasks of poem fill the card before seti has any.
struct SplitScene : MeasuredScene {
    SplitScene() {
        policy("<sharing>split</sharing>");
        measure(1.1);
        run().pass(Seconds{30}).gpu_tasks("seti", 2);
    }
    std::vector<std::string> settled() { return run().checkpoint().run().running(); }
};

TEST(VideoMemory, OnASplitCardAProjectGivesUpTasksForAnothersFirst) {
    SplitScene scene;
    apply(scene.state, VideoMemorySeen{{scene.url("seti"), "seti_0"}, "card0", gib(2)}, scene.now);
    EXPECT_THAT(scene.settled(), ElementsAre("poem_0", "seti_0"));
    EXPECT_THAT(scene.settled(), ElementsAre("poem_0", "seti_0"));
}

TEST(VideoMemory, ANewAppGetsAThirdAndAfterAFailureTheWholeCard) {
    SplitScene scene;
    EXPECT_THAT(scene.settled(), ElementsAre("poem_0", "poem_1", "seti_0"));

    scene.task("seti_0").progress()->tally.beside = Seconds{2};
    scene.send("seti_0", task_event::Exited{.facts = {.exit_code = 2},
                                            .gpu = scene.gpus.data(),
                                            .assignment = scene.assignment_of("seti_0")});
    std::erase_if(scene.runs, [](const auto& run) { return run.placement.task.name == "seti_0"; });
    EXPECT_THAT(scene.settled(), ElementsAre("poem_0"));
    EXPECT_THAT(scene.reason_for("seti_0"), HasSubstr("video memory"));
    scene.pass(Seconds{600}).finish("poem_0");
    EXPECT_THAT(scene.settled(), ElementsAre("seti_0"));
}

TEST(VideoMemory, TheFigureRisesAtOnceFallsSlowlyAndIsMeasuredAnewForANewVersion) {
    MeasuredScene scene;
    Project& project = scene.project("poem");
    const auto known = [&](const AppVersion& version) {
        return measured_video_memory(version, project.stats_of(version), "card0");
    };
    scene.measure(1);
    scene.measure(2);
    scene.measure(1);
    EXPECT_EQ(known(project.versions[0]), gib(2));
    scene.measure(0.75, true);
    EXPECT_EQ(known(project.versions[0]), gib(1.75));
    AppVersion next = project.versions[0];
    ++next.version_num;
    EXPECT_EQ(known(next), std::nullopt);
}

}  // namespace
}  // namespace divvy
