// The command lines of divvy and divvycmd.
#include <gmock/gmock.h>

#include "cli/command_line.h"
#include "daemon/startup/flags.h"
#include "scenario.h"

namespace divvy {
namespace {

using Words = std::vector<std::string>;
using testing::HasSubstr;

TEST(Divvy, TakesAFlagWithOneDashOrTwo) {
    const Flags flags =
        parse_flags(Words{"-dir", "a b", "--gui_rpc_port", "4000", "--demo"}).value();
    EXPECT_EQ(flags.dir, "a b");
    EXPECT_EQ(flags.rpc_port, 4000);
    EXPECT_TRUE(flags.demo);
}

TEST(Divvy, SaysWhatIsWrongWithAFlag) {
    EXPECT_EQ(parse_flags(Words{"--dir"}).error(), "--dir lacks its value");
    EXPECT_EQ(parse_flags(Words{"--fast"}).error(), "unknown option --fast");
    EXPECT_THAT(parse_flags(Words{"--gui_rpc_port", "x"}).error(), HasSubstr("1 to 65535"));
}

TEST(Divvycmd, SetGpuTakesEverySlider) {
    const Invocation call =
        parse_invocation(Words{"--host", "[::1]:4000", "set-gpu", "--max=50%", "--reserve", "2",
                               "--sharing", "Split", "--project", "http://a.example/?p=1=25",
                               "--project", "b=auto"})
            .value();
    EXPECT_EQ(call.target.host, "::1");
    EXPECT_EQ(call.target.port, 4000);
    EXPECT_THAT(call.change.edits,
                testing::ElementsAre(OptionEdit{&policy_option("max_percent"), 50.0},
                                     OptionEdit{&policy_option("reserve_compute_units"), 2.0},
                                     OptionEdit{&policy_option("sharing"), "split"},
                                     percentage_edit("http://a.example/?p=1", 25),
                                     percentage_edit("b", std::nullopt)));
}

TEST(Divvycmd, AStockCommandGetsItsOperandsUntouched) {
    const Words words{"--lookup_account", "http://a.example/", "--help", "--host"};
    const Invocation call = parse_invocation(words).value();
    EXPECT_EQ(call.command, Command::stock);
    EXPECT_EQ(call.operands, words);
    EXPECT_EQ(parse_invocation(Words{"--project", "a=1", "update"})->command, Command::stock);
}

TEST(Divvycmd, AHostAfterQuitIsNotOverlooked) {
    EXPECT_EQ(parse_invocation(Words{"--quit", "--host", "farm1"})->target.host, "farm1");
}

TEST(Divvycmd, AnIpv6AddressNeedsBracketsOnlyWithAPort) {
    const RpcTarget target = parse_invocation(Words{"--host", "fd00::1", "gpus"})->target;
    EXPECT_EQ(target.host, "fd00::1");
    EXPECT_EQ(target.port, default_rpc_port);
}

TEST(Divvycmd, SaysWhatIsWrongBeforeItConnects) {
    const auto error = [](const Words& words) { return parse_invocation(words).error(); };
    EXPECT_THAT(error({"set-gpu", "--max", "150"}), HasSubstr("from 0 to 100, not \"150\""));
    EXPECT_THAT(error({"set-gpu", "--reserve", "-1"}),
                HasSubstr("auto or a whole number from 0 to 4096"));
    EXPECT_THAT(error({"set-gpu", "--shrink-for", "25"}), HasSubstr("takes PROGRAM=P"));
    EXPECT_THAT(error({"set-gpu", "--hang_seconds=5"}), HasSubstr("did you mean --hang-seconds?"));
    EXPECT_THAT(error({"set-gpu", "--project", "25"}), HasSubstr("URL=P"));
    EXPECT_THAT(error({"set-gpu"}), HasSubstr("needs --max"));
    EXPECT_THAT(error({"simulate"}), HasSubstr("needs a data directory"));
    EXPECT_THAT(error({"simulate", ".", "--days", "0"}), HasSubstr("above 0"));
    EXPECT_THAT(error({"explain", "--svg", "a"}), HasSubstr("belongs after simulate"));
    EXPECT_THAT(error({"explain", "a", "b"}), HasSubstr("one word too many"));
    EXPECT_THAT(error({"setgpu"}), HasSubstr("did you mean set-gpu?"));
    EXPECT_THAT(error({"--get_task"}), HasSubstr("did you mean --get_tasks?"));
    EXPECT_THAT(error({"get_tasks"}), HasSubstr("did you mean --get_tasks?"));
    EXPECT_THAT(error({"--top"}), HasSubstr("did you mean top?"));
    EXPECT_THAT(error({"history", "--hour=2"}), HasSubstr("did you mean --hours?"));
    EXPECT_THAT(error({"history", "--hours", "200"}), HasSubstr("up to 168"));
    EXPECT_THAT(error({"check"}), HasSubstr("needs a file"));
    EXPECT_THAT(error({"gpus", "top"}), HasSubstr("second command"));
    EXPECT_THAT(error({"--json", "--get_tasks"}), HasSubstr("has no --json"));
}

}  // namespace
}  // namespace divvy
