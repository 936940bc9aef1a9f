// client_state.xml, the journal that follows on from it, and what Divvy keeps beside them.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "scenario.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

State reread(const State& state) {
    return read_state(write_state(state, {}), "state").value().value;
}

Scenario busy() {
    return Scenario{}.gpu(4).gpu_tasks("a", 2, 0.5).cpu_tasks("b", 1).run().checkpoint();
}

TEST(StateFile, ReadsBackAsItWasWritten) {
    const State state = busy().state;
    EXPECT_EQ(write_state(reread(state), {}), write_state(state, {}));
    EXPECT_EQ(reread(state).projects.at(0).tasks.at(1).progress()->checkpoint.elapsed, Seconds{1});
}

TEST(StateFile, TextStaysText) {
    const std::string nasty = "<b>caf\xC3\xA9 & </project></result>";
    Scenario scene = busy();
    scene.project("a").user_info.user_name = nasty;
    scene.project("a").workunits.at("a_0").command_line = nasty;
    scene.task("a_0").stderr_text = nasty + "]]></stderr_out>\n";
    const Project project = reread(scene.state).projects.at(0);
    EXPECT_EQ(project.user_info.user_name, nasty);
    EXPECT_EQ(project.workunits.at("a_0").command_line, nasty);
    EXPECT_THAT(project.tasks.at(0).stderr_text, HasSubstr(nasty));
    EXPECT_EQ(project.tasks.size(), 2);
}

TEST(StateFile, ElementsThatDivvyDoesNotKnowSurvive) {
    std::string text = write_state(busy().state, {});
    for (const std::string parent : {"client_state", "host_info", "project", "app", "app_version",
                                     "workunit", "result", "active_task"}) {
        const std::string novelty = fmt::format("<new_in_{0}><x>1</x></new_in_{0}>", parent);
        text.insert(text.find("</" + parent + '>'), novelty);
        EXPECT_THAT(write_state(read_state(text, "state").value().value, {}), HasSubstr(novelty));
    }
}

TEST(StateFile, OneThatIsCutShortIsNeverTakenForWhole) {
    const std::string text = write_state(busy().state, {});
    for (std::size_t length = 0; length < text.size() - 1; length += 7) {
        EXPECT_FALSE(read_state(text.substr(0, length), "state")) << length;
    }
}

std::string journal_of_two_ends() {
    Scenario scene = busy().finish("a_0").finish("a_1");
    return journal_header("md5") + journal_entry(scene.project("a"), scene.task("a_0")) +
           journal_entry(scene.project("a"), scene.task("a_1"));
}

TEST(Journal, BringsTheStateUpToDate) {
    Scenario scene = busy();
    EXPECT_EQ(replay_journal(journal_of_two_ends(), "md5", scene.state), 2);
    EXPECT_EQ(scene.task("a_1").status().result, ResultState::uploading);
    EXPECT_FALSE(scene.task("a_1").progress());
}

TEST(Journal, AnEntryThatIsCutShortIsLeftOut) {
    const std::string journal = journal_of_two_ends();
    Scenario scene = busy();
    EXPECT_EQ(replay_journal(journal.substr(0, journal.size() - 3), "md5", scene.state), 1);
    EXPECT_EQ(scene.task("a_1").status().result, ResultState::ready);
}

TEST(Journal, IsIgnoredOnceAnyClientHasMovedTheStateOn) {
    Scenario scene = busy();
    EXPECT_EQ(replay_journal(journal_of_two_ends(), "other", scene.state), 0);
}

TEST(Journal, ALaterFormatIsRefusedAndNotSkipped) {
    Scenario scene = busy();
    EXPECT_FALSE(replay_journal(replace_all(journal_of_two_ends(), "journal 1", "journal 2"), "md5",
                                scene.state));
}

// Every later version must still read this.
TEST(Journal, FormatOneOpens) {
    const std::string entry =
        "<entry><master_url>https://a.example/</master_url><njobs_success>4</njobs_success>"
        "<result><name>a_0</name><wu_name>a_0</wu_name><state>4</state></result>"
        "<file><name>out</name><status>1</status></file></entry>";
    Scenario scene = busy();
    EXPECT_EQ(replay_journal(fmt::format("divvy-journal 1 md5\n{}\n{}", entry.size(), entry), "md5",
                             scene.state),
              1);
    EXPECT_EQ(scene.task("a_0").status().result, ResultState::uploading);
    EXPECT_EQ(scene.project("a").succeeded, 4);
    EXPECT_TRUE(scene.project("a").files.at("out").is_present());
}

// Every later version must still read this.
constexpr const char* learned_in_format_one = R"(<learned><format>1</format>
<project><url>https://a.example/</url><rec><device>card0</device><value>7</value></rec>
  <app><name>a</name><flops><device>card0</device><value>2e9</value></flops><cpu_use>0.5</cpu_use>
    <memory_part>0.25</memory_part><time_allowed>60</time_allowed>
    <fp64>3</fp64><fp64_version>104</fp64_version></app>
</project></learned>)";

TEST(LearnedFile, FormatOneOpensAndIsWrittenBackWhole) {
    State first = busy().state;
    State second = first;
    ASSERT_TRUE(read_learned(learned_in_format_one, first));
    ASSERT_TRUE(read_learned(write_learned(first), second));
    const AppVersionStats& stats = second.projects[0].version_stats.at(0);
    EXPECT_EQ(second.projects[0].rec_by_gpu.at("card0"), 7);
    EXPECT_EQ(stats.time_allowed, Seconds{60});
    EXPECT_EQ(stats.speeds.at("card0"), 2e9);
    EXPECT_EQ(std::tie(stats.cpu_use, stats.memory_part, stats.fp64, stats.fp64_version),
              std::tuple(0.5, 0.25, Fp64Need::proved, 104));
}

TEST(LearnedFile, ALaterFormatIsToldFromDamage) {
    State state = busy().state;
    const std::string text = learned_in_format_one;
    EXPECT_EQ(read_learned(replace_all(text, "<format>1", "<format>2"), state).error().fault,
              StoredFault::later_format);
    EXPECT_EQ(read_learned(text.substr(0, 150), state).error().fault, StoredFault::damage);
}

TEST(SlotGpus, FormatOneCountsUnlessAnotherClientHasStartedTheTaskSince) {
    const std::vector<Gpu> gpus = Scenario{}.gpu(4).gpu(4).gpus;
    const std::string record =
        "<gpus><format>1</format><client_pid>7</client_pid><gpu>card1</gpu></gpus>";
    const std::string told =
        "<app_init_data><client_pid>7</client_pid><gpu_type>ATI</gpu_type>"
        "<gpu_device_num>0</gpu_device_num></app_init_data>";
    EXPECT_THAT(read_slot_gpus(record, told, gpus), ElementsAre("card1"));
    EXPECT_THAT(read_slot_gpus(record, replace_all(told, "7", "8"), gpus), ElementsAre("card0"));
}

}  // namespace
}  // namespace divvy
