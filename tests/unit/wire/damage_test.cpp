// A damaged record costs that record, and no record is stored that would be one.
#include <gmock/gmock.h>

#include <array>

#include "model/base/text.h"
#include "wire/records/histories.h"
#include "wire/round_trip.h"
#include "wire/state/account_file.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"
#include "wire/state/state_salvage.h"
#include "wire/xml/salvage.h"

namespace divvy {
namespace {

std::string names_of_tasks(const State& state) {
    std::vector<std::string> names;
    for (const Project& project : state.projects) {
        for (const Task& task : project.tasks) names.push_back(task.name);
    }
    std::ranges::sort(names);
    return join(names, " ");
}

// Overwrites the first `old` that comes after `mark`.
std::string overwritten(std::string text, std::string_view mark, std::string_view old,
                        std::string_view with) {
    return text.replace(text.find(old, text.find(mark)), old.size(), with);
}

State salvaged_alone(const std::string& text) {
    const std::array<std::string, 3> urls{"https://a.example/", "https://b.example/",
                                          "https://c.example/"};
    EXPECT_FALSE(read_state(text, ""));
    return salvage_state(text, "", urls);
}

TEST(DamagedState, ADamagedTaskCostsThatTask) {
    const std::string text = write_state(state_of_three_projects(), {});
    for (const auto& [old, with] :
         std::array<std::pair<std::string, std::string>, 5>{{{"</result>", "</resu#t>"},
                                                             {"<wu_name>", "<wu_na#e>"},
                                                             {"<state>", "<state x>"},
                                                             {"<state>", "<!--"},
                                                             {"b1_wu", std::string(5, '\0')}}}) {
        EXPECT_EQ(names_of_tasks(salvaged_alone(overwritten(text, "<name>b1<", old, with))),
                  "a0 a1 a2 b0 b2 c0 c1 c2")
            << with;
    }
}

TEST(DamagedState, AProjectWhoseOwnRecordIsDamagedKeepsItsTasks) {
    const std::string text = write_state(state_of_three_projects(), {});
    const std::string damaged = overwritten(text, "Project b", "<hostid>", "<host#d>");
    EXPECT_EQ(salvaged_alone(damaged).project("https://b.example/")->tasks.size(), 3);

    const Project project = *salvage_state(damaged, text, {}).project("https://b.example/");
    EXPECT_EQ(std::tuple(project.host_id, project.rpc_seqno, project.tasks.size()),
              std::tuple(7, 1, 3));
}

TEST(DamagedState, TheEarlierFileBringsBackNoTaskThatWasReportedSince) {
    State state = state_of_three_projects();
    const std::string earlier = write_state(state, {});
    state.projects[1].tasks.erase(state.projects[1].tasks.begin());
    const std::string damaged = overwritten(write_state(state, {}), "<name>b2<", "</result>", "");
    EXPECT_EQ(names_of_tasks(salvage_state(damaged, earlier, {})), "a0 a1 a2 b1 b2 c0 c1 c2");
}

TEST(DamagedState, AClosingTagThatAnEarlierVersionStoredCostsNothing) {
    const std::string text = overwritten(write_state(state_of_three_projects(), {}), "<name>a1_wu<",
                                         "<x>1</x>", "</client_state>");
    EXPECT_EQ(salvaged_alone(text).task_count(), 9);
}

TEST(DamagedState, AnAppsErrorOutputIsNeverTakenForARecord) {
    State state = state_of_three_projects();
    state.projects[0].tasks[2].stderr_text =
        "\n<result><name>forged</name></result>\n<proxy_info><use_http_proxy/></proxy_info>\n";
    const State salvaged = salvaged_alone(
        overwritten(write_state(state, {}), "<name>a2<", "<stderr_out>", std::string(12, '\0')));
    EXPECT_EQ(names_of_tasks(salvaged), "a0 a1 b0 b1 b2 c0 c1 c2");
    EXPECT_FALSE(salvaged.proxy.http.is_used);
}

TEST(CheckedState, ARecordThatWouldNotReadBackIsLeftOutAndNamed) {
    for (const char* unknown : {"</client_state>", "<!--", "<message>", "</result><result>"}) {
        State state = state_of_three_projects();
        state.projects[1].tasks[1].unknown = unknown;
        const Parsed<std::string> written = write_checked_state(state, {}).value();
        ASSERT_EQ(written.problems.size(), 1) << unknown;
        EXPECT_THAT(written.problems[0].cause,
                    testing::HasSubstr("<result> of https://b.example/"));
        EXPECT_EQ(names_of_tasks(read_state(written.value, "").value().value),
                  "a0 a1 a2 b0 b2 c0 c1 c2");
    }
}

TEST(CheckedState, NoFileIsMadeIfMoreThanSuchRecordsWouldBeLost) {
    State state = state_of_three_projects();
    state.projects[1].unknown = "<!--";
    EXPECT_FALSE(write_checked_state(state, {}));
    state = state_of_three_projects();
    state.host.unknown = "</client_state>";
    EXPECT_FALSE(write_checked_state(state, {}));
}

std::string journal_of_three_uploads() {
    Project project = state_of_three_projects().projects[1];
    std::string journal = journal_header("md5");
    for (Task& task : project.tasks) {
        task.state = task_state::Uploading{};
        journal += journal_entry(project, task);
    }
    return journal;
}

TEST(DamagedJournal, ADamagedEntryCostsThatEntry) {
    const std::string zeros(4, '\0');
    for (const auto& [old, with] :
         std::array<std::pair<std::string, std::string>, 4>{{{"b1_o", zeros},
                                                             {"</entry>", ""},
                                                             {"<state>", "<sta#e>"},
                                                             {"<wu_name>", "<wu_name>more"}}}) {
        const std::string journal = overwritten(journal_of_three_uploads(), "<name>b1<", old, with);
        State state = state_of_three_projects();
        EXPECT_EQ(replay_journal(journal, "md5", state), 2) << old;
        EXPECT_TRUE(state.projects[1].tasks[1].has_work_left());
        EXPECT_FALSE(state.projects[1].tasks[2].has_work_left());
        EXPECT_TRUE(is_damaged_journal(journal));
    }
}

TEST(DamagedJournal, AnEndThatWasNeverWrittenIsNeitherUsedNorDamage) {
    const std::string whole = journal_of_three_uploads();
    for (std::size_t cut = whole.rfind("</entry>\n", whole.size() - 20) + 9; cut < whole.size();
         cut += 5) {
        for (const std::size_t zeros : {std::size_t{0}, whole.size() - cut}) {
            const std::string journal = whole.substr(0, cut) + std::string(zeros, '\0');
            static const State before = state_of_three_projects();
            State state = before;
            ASSERT_EQ(replay_journal(journal, "md5", state), 2) << cut;
            ASSERT_FALSE(is_damaged_journal(journal)) << cut;
        }
    }
}

TEST(DamagedJournal, AfterASalvageItTakesNoTaskBack) {
    State state = state_of_three_projects();
    state.projects[1].tasks[0].state = task_state::ReadyToReport{};
    EXPECT_EQ(replay_journal_after_salvage(journal_of_three_uploads(), state), 2);
    EXPECT_TRUE(state.projects[1].tasks[0].is_ready_to_report());
}

TEST(DamagedAccount, TheKeyOutlivesDamageBehindIt) {
    const std::string text = write_account(state_of_three_projects().projects[0].account);
    for (const std::string& damaged :
         {text.substr(0, text.size() / 2), overwritten(text, "", "red", std::string(3, '\0'))}) {
        EXPECT_FALSE(read_account(damaged, ""));
        EXPECT_EQ(read_account(sound_beginning(damaged, "account"), "").value().authenticator,
                  "key");
    }
}

TEST(DamagedOwnFile, ADamagedRecordCostsThatRecord) {
    const std::string text = write_hangs(
        {{.app = "x", .strikes = 1}, {.app = "y", .strikes = 2}, {.app = "z", .strikes = 3}});
    for (const std::string& with :
         {std::string{"<strikes>two"}, std::string{"<str#kes>2"}, std::string(10, '\0')}) {
        const std::string damaged = overwritten(text, "", "<strikes>2", with);
        EXPECT_FALSE(read_hangs(damaged));
        std::string apps;
        salvage_own_file(damaged, [&](const std::string& rest) {
            return read_hangs(rest).map([&](const std::vector<HangRecord>& records) {
                for (const HangRecord& record : records) apps += record.app;
            });
        });
        EXPECT_EQ(apps, "xz");
    }
}

TEST(DamagedHistory, ADamagedDayCostsThatDay) {
    XmlWriter out{traffic_history_root};
    write_traffic_history(out, {{1, {}}, {2, {}}, {3, {}}});
    const std::string damaged = overwritten(out.finish(), "<when>2", "<up>", std::string(4, '\0'));
    EXPECT_FALSE(read_traffic_history(damaged, ""));
    EXPECT_THAT(read_traffic_history(sound_days_of(damaged, traffic_history_root), "").value(),
                testing::ElementsAre(testing::Key(1), testing::Key(3)));
}

}  // namespace
}  // namespace divvy
