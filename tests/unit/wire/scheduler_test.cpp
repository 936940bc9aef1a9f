// Taking in a scheduler's reply.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "scenario.h"
#include "state/lifecycle.h"
#include "state/new_work.h"
#include "wire/server/scheduler_reply.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Time now{1000s};

constexpr const char* one_task = R"(
<app><name>fold</name></app>
<file_info><name>fold.bin</name><url>http://a.example/fold.bin</url></file_info>
<app_version><app_name>fold</app_name><version_num>1</version_num>
  <file_ref><file_name>fold.bin</file_name><main_program/></file_ref></app_version>
<file_info><name>input</name><url>http://a.example/input</url><status>1</status></file_info>
<workunit><name>wu</name><app_name>fold</app_name>
  <file_ref><file_name>input</file_name><open_name>in</open_name></file_ref></workunit>
<file_info><name>output</name><generated_locally/><url>http://a.example/up</url></file_info>
<result><name>wu_0</name><wu_name>wu</wu_name><version_num>1</version_num>
  <file_ref><file_name>output</file_name></file_ref></result>)";

SchedulerReply reply_of(const std::string& xml) {
    return read_scheduler_reply("<scheduler_reply>" + xml + "</scheduler_reply>").value().value;
}

std::vector<std::string> take(Project& project, const std::string& xml) {
    State state;
    return accept_reply(state, project, reply_of(xml),
                        {project.url, ContactReason::need_work, {{"CPU", {1s}}}}, now, 0.5);
}

TEST(Reply, ATaskGoesFromDownloadToReportAndLeavesOnlyItsAppBehind) {
    State state;
    Project& project = state.projects.emplace_back();
    EXPECT_THAT(take(project, one_task), IsEmpty());
    EXPECT_EQ(wanted_transfers(project).size(), 2);

    project.file("fold.bin")->state = project.file("input")->state = file_state::Present{};
    apply(state, Advance{}, now);
    EXPECT_EQ(project.tasks.at(0).status().result, ResultState::ready);

    project.tasks.at(0).state = task_state::Uploading{};
    project.file("output")->state = file_state::Present{};
    EXPECT_THAT(apply(state, Advance{}, now).journal, IsEmpty());
    project.file("output")->state = file_state::Uploaded{};
    EXPECT_EQ(apply(state, Advance{}, now).journal.size(), 1);

    take(project, "<result_ack><name>wu_0</name></result_ack>");
    EXPECT_THAT(collect_garbage(project, now).unneeded_files,
                ElementsAre(FileId{"", "input"}, FileId{"", "output"}));
}

TEST(Reply, ATaskThatIsSentTwiceIsKeptOnce) {
    Project project;
    take(project, one_task);
    take(project, one_task);
    EXPECT_EQ(project.tasks.size(), 1);
}

TEST(Reply, AnAppsFileNeedsASignatureEvenIfItIsNotMarkedExecutable) {
    Project project;
    take(project, one_task);
    EXPECT_TRUE(project.file("fold.bin")->signature_required);
}

TEST(Reply, NoNameLeadsOutOfItsFolderOrOntoAFileOfTheUsers) {
    for (const auto& [from, to] : {std::pair{">input<", ">../../cc_config.xml<"},
                                   {">input<", ">app_info.xml<"},
                                   {">in<", ">../1/in<"},
                                   {">output<", ">fold.bin<"}}) {
        Project project;
        EXPECT_THAT(take(project, replace_all(one_task, from, to)),
                    Contains(HasSubstr("task wu_0")));
        EXPECT_THAT(project.tasks, IsEmpty()) << to;
    }
}

TEST(Reply, WithoutWorkTheNextRequestComesLaterEachTime) {
    Project project;
    take(project, "<request_delay>7</request_delay>");
    EXPECT_EQ(project.no_contact_before, now + 7s);
    EXPECT_EQ(project.work_backoff.at("CPU").until, now + 10min);
    take(project, "");
    EXPECT_EQ(project.work_backoff.at("CPU").until, now + 20min);
}

TEST(Reply, BareMarkupInAMessageIsText) {
    const SchedulerReply reply =
        reply_of("<message priority=\"low\">a < b & c<br></message><hostid>7</hostid>");
    EXPECT_THAT(reply.messages, ElementsAre("a < b & c<br>"));
    EXPECT_EQ(reply.host_id, 7);
}

TEST(Reply, OneThatIsCutShortOrIsAWebPageIsRefused) {
    EXPECT_FALSE(read_scheduler_reply(std::string{"<scheduler_reply>"} + one_task));
    EXPECT_FALSE(read_scheduler_reply("<html><body>Service unavailable</body></html>"));
}

}  // namespace
}  // namespace divvy
