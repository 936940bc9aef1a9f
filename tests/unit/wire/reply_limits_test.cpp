// What servers and apps send stays text, and within limits.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "state/account_manager.h"
#include "state/new_work.h"
#include "state/stored_size.h"
#include "wire/app/app_messages.h"
#include "wire/records/notices.h"
#include "wire/round_trip.h"
#include "wire/server/account_manager.h"
#include "wire/server/scheduler_reply.h"
#include "wire/state/account_file.h"
#include "wire/state/state_file.h"
#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

using testing::HasSubstr;

std::string numbered(std::string_view part, int times) {
    std::string text;
    for (int i = 0; i < times; ++i) text += replace_all(std::string{part}, "#", std::to_string(i));
    return text;
}

Result<Parsed<SchedulerReply>> reply_with(const std::string& xml) {
    return read_scheduler_reply("<scheduler_reply>" + xml + "</scheduler_reply>");
}

// What was refused of the reply, in reading it and in taking it.
std::string refused_of(State& state, const std::string& text) {
    const Parsed<SchedulerReply> reply = read_scheduler_reply(text).value();
    std::vector<std::string> refusals =
        accept_reply(state, state.projects[1], reply.value, {}, {}, 0);
    for (const Problem& problem : reply.problems) refusals.push_back(problem.cause);
    return join(refusals, "\n");
}

TEST(PlainText, ControlsBecomeSpacesAndLatin1BecomesUtf8) {
    EXPECT_EQ(printable("a\nb\x1B[c\xC2\x9B-\x9B-\xE2\x80\xA8-\xE2\x80\xAE-caf\xE9 \xE2\x82\xAC"),
              "a b [c - - - -caf\xC3\xA9 \xE2\x82\xAC");
    EXPECT_EQ(printable("\xC0\xAF\xED\xA0\xBD"), "\xC3\x80\xC2\xAF\xC3\xAD\xC2\xA0\xC2\xBD");
    EXPECT_EQ(printable_lines("a\n\tb\x03"), "a\n\tb ");
}

TEST(PlainText, ANameFitsStocksBufferAsXmlAndIsCutBetweenCharacters) {
    for (const char* part : {"x", "&", "\xE2\x82\xAC", "\xE9"}) {
        const std::string name = plain_name(numbered(part, 400));
        EXPECT_THAT(xml_escape(name).size(),
                    testing::AllOf(testing::Gt(200), testing::Le(longest_name)));
        EXPECT_EQ(printable(name), name);
        EXPECT_TRUE(is_plain_name(name));
    }
}

TEST(ForeignXml, WhatIsWellFormedStaysAsItIs) {
    const std::string xml = "<venue name=\"home\">\n  <a>1 &lt; 2 &#233; > 0</a><b/>\n</venue>";
    EXPECT_EQ(foreign_xml(xml), xml);
}

TEST(ForeignXml, AllElseBecomesText) {
    EXPECT_EQ(foreign_xml("<a></b>&\x03\xE9<br></a>"), "<a>&lt;/b>&amp; &#233;&lt;br></a>");
    EXPECT_EQ(foreign_xml("<opaque>1</opaque>"), "&lt;opaque>1&lt;/opaque>");
    EXPECT_EQ(foreign_xml("<a b='x/y' b='z'><![CDATA[<&]]><!-- c --></a>"),
              "<a b=\"x&#47;y\">&lt;&amp;</a>");
}

TEST(XmlText, NoneIsWrittenThatStockWouldTakeForATag) {
    for (const char* text : {"/workunit", "suspended_via_gui/", "job_keywords"}) {
        XmlWriter out{"p"};
        out.field("x", text);
        const std::string xml = out.finish();
        EXPECT_THAT(xml, testing::Not(HasSubstr(text)));
        EXPECT_EQ(XmlDocument::from_boinc(xml, "p", "").value().root().child("x").text(), text);
    }
}

TEST(ReplyNames, StayOnOneLineEvenIfTheyAreDecodedTwice) {
    const SchedulerReply reply =
        reply_with(
            "<project_name>a&#10;b\xC2\x9B\xE9</project_name><user_name>c&amp;#10;d</"
            "user_name><team_name>&amp;#195;&amp;#169;</team_name>")
            .value()
            .value;
    EXPECT_EQ(reply.project_name, "a b \xC3\xA9");
    EXPECT_EQ(reply.user_info.value().user_name, "c& #10;d");
    EXPECT_EQ(reply.user_info.value().team_name, "&#195;&#169;");
}

TEST(ReplyNames, ThoseThatStockHasStoredAreMadePlainToo) {
    const std::string text =
        "<client_state><project><master_url>https://a.example/</master_url><project_name>a\nb\xE9</"
        "project_name></project></client_state>";
    EXPECT_EQ(read_state(text, "").value().value.projects.at(0).name, "a b\xC3\xA9");
}

TEST(ReplyNames, NoFileGetsASecondNameOrOneThatCannotBeStored) {
    for (const std::string& name :
         std::vector<std::string>{"./fold.bin", "a//b", "a/./b", "a/", "app_info.xml/x", "a&#10;b",
                                  numbered("x", 256)}) {
        State state = state_of_three_projects();
        EXPECT_THAT(refused_of(state, replace_all(full_scheduler_reply("n", 1), "n0_in", name)),
                    HasSubstr("may not use that name"))
            << name;
        EXPECT_EQ(state.task_count(), 9);
    }
}

TEST(ReplyLimits, AnOutputWithoutAUsableUrlCostsItsTaskAndIsNotLeftUnsent) {
    State state = state_of_three_projects();
    EXPECT_THAT(refused_of(state, replace_all(full_scheduler_reply("n", 1), "/up<",
                                              numbered("x", 2000) + '<')),
                HasSubstr("its URL is too long"));
    EXPECT_EQ(state.task_count(), 9);
}

TEST(ReplyLimits, AFloodIsRefusedByNamingTheLimit) {
    EXPECT_THAT(reply_with(std::string(1'000'000, '<')).error(),
                HasSubstr("limit of 1000000 tags"));
    EXPECT_THAT(reply_with(std::string(32 << 20, '\n')).error(), HasSubstr("limit of 32 MiB"));
    EXPECT_THAT(reply_with(numbered("<app/>", 1001)).error(), HasSubstr("limit of 1000 <app>"));
    EXPECT_THAT(read_account_manager_reply(
                    "<acct_mgr_reply>" + numbered("<account/>", 1001) + "</acct_mgr_reply>", {})
                    .error(),
                HasSubstr("limit of 1000 <account>"));
    EXPECT_EQ(scheduler_urls_in(numbered("<scheduler>https://a.example/#</scheduler>", 100)).size(),
              16);
    EXPECT_EQ(
        read_news("<rss><channel>" + numbered("<item/>", 100) + "</channel></rss>").value().size(),
        50);
}

TEST(ReplyLimits, RepliesDoNotAddUpPastTheProjectsLimit) {
    State state = state_of_three_projects();
    state.projects[1].tasks[0].stderr_text.assign(most_stored_for_project.count - 20'000, 'x');
    EXPECT_THAT(refused_of(state, full_scheduler_reply("n", 20)), HasSubstr("limit of 64 MiB"));
    EXPECT_LE(stored_size(state.projects[1]), most_stored_for_project);

    state = state_of_three_projects();
    EXPECT_THAT(
        refused_of(state, "<scheduler_reply>" + numbered("<app><name>#</name></app>", 1000) +
                              "</scheduler_reply>"),
        HasSubstr("limit of 1000 apps"));
    EXPECT_EQ(state.projects[1].apps.size(), 1000);
}

TEST(ReplyLimits, ReportsThatAreNeverAcknowledgedDoNotPileUpWithoutEnd) {
    State state = state_of_three_projects();
    state.projects[1].tasks[0].stderr_text.assign(128 << 20, 'x');
    state.projects[1].tasks[1].stderr_text = state.projects[2].tasks[0].stderr_text =
        std::string(5000, 'x') + "end";
    limit_stored_stderr(state);
    EXPECT_EQ(state.projects[1].tasks[1].stderr_text, std::string(1021, 'x') + "end");
    EXPECT_EQ(state.projects[2].tasks[0].stderr_text.size(), 5003);
}

TEST(ReplyLimits, AShareThatNoWebSiteAcceptsIsIgnored) {
    EXPECT_EQ(
        read_project_preferences("<resource_share>9999999</resource_share>", "").resource_share,
        9999999);
    EXPECT_FALSE(
        read_project_preferences("<resource_share>1e300</resource_share>", "").resource_share);
}

TEST(ReplyLimits, TheEstimateOfAProjectsSizeIsNearTheTruth) {
    State state = state_of_three_projects();
    refused_of(state, full_scheduler_reply("n", 100));
    const auto written = static_cast<double>(write_state(state, {}).size());
    EXPECT_NEAR(static_cast<double>(stored_size(state.projects[1]).count) / written, 1.2, 0.4);
}

TEST(ReplyLimits, NoDelayStallsAProjectForGood) {
    constexpr Seconds day = std::chrono::days{1};
    for (const auto& [text, delay] :
         {std::pair{"1e308", day}, {"-5", {}}, {"nan", {}}, {"inf", {}}}) {
        EXPECT_EQ(reply_with(fmt::format("<request_delay>{}</request_delay>", text))
                      .value()
                      .value.request_delay,
                  delay);
    }
    EXPECT_EQ(read_account_manager_reply(
                  "<acct_mgr_reply><repeat_sec>1e99</repeat_sec></acct_mgr_reply>", {})
                  .value()
                  .repeat,
              30 * day);
    EXPECT_EQ(read_temporary_exit("1e99").value().delay, day);
    EXPECT_FALSE(read_app_status("<current_cpu_time>1e99</current_cpu_time>").cpu_time);
}

TEST(Notices, AFloodFromOneServerPushesOutOnlyItsOwn) {
    NoticeBoard board;
    board.post({.html = "the disk is full"});
    for (int i = 0; i < 600; ++i)
        board.post({.html = std::to_string(i), .publisher = "https://b.example/"});
    EXPECT_EQ(board.all().front().html, "the disk is full");
}

TEST(AccountManager, SteersAProjectOfTheUsersOnlyWithThatAccountsKey) {
    const auto may_steer = [](const char* own, const char* offered) {
        return !objection_to_steering({.account = {.authenticator = own}},
                                      {.authenticator = offered});
    };
    EXPECT_TRUE(may_steer("key", "key"));
    EXPECT_TRUE(may_steer("12_old", "12_new"));
    EXPECT_FALSE(may_steer("key", ""));
    EXPECT_FALSE(may_steer("key", "other"));
    EXPECT_FALSE(may_steer("12_old", "123_new"));
}

}  // namespace
}  // namespace divvy
