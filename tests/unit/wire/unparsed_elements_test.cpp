// Nothing in a user's file is passed over in silence, and no file is taken beyond the limits.
#include <gmock/gmock.h>

#include "wire/config/app_config_file.h"
#include "wire/config/app_info.h"
#include "wire/config/cc_config.h"
#include "wire/server/scheduler_reply.h"

namespace divvy {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::vector<std::string> sentences_of(const Problems& problems) {
    std::vector<std::string> texts;
    for (const Problem& problem : problems) texts.push_back(problem.text());
    return texts;
}

std::vector<std::string> remarks_on(const std::string& content) {
    return sentences_of(read_cc_config("<cc_config>\n" + content + "</cc_config>").problems);
}

std::string repeated(std::string_view text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
}

TEST(UnparsedElements, AMisplacedElementIsToldWhereItBelongs) {
    EXPECT_THAT(remarks_on("<use_all_gpus>1</use_all_gpus>\n"
                           "<options><max_percent>5</max_percent></options>"),
                ElementsAre("cc_config.xml:2: <use_all_gpus> has no meaning in <cc_config> and is "
                            "ignored; it belongs in <options>",
                            EndsWith("it belongs in <gpu_partition> or <device> or <during>")));
}

TEST(UnparsedElements, AMisspeltLogFlagOrProxySettingGetsItsLikelyName) {
    EXPECT_THAT(
        remarks_on("<log_flags><task_debgu>1</task_debgu></log_flags>\n"
                   "<options><proxy_info><no_prxy>a</no_prxy></proxy_info></options>"),
        ElementsAre(EndsWith("did you mean <task_debug>?"), EndsWith("did you mean <no_proxy>?")));
    EXPECT_THAT(sentences_of(read_app_info("<app_info><file_info><name>a</name><executible/>"
                                           "</file_info></app_info>",
                                           "f", "", [](const std::string&) { return true; })
                                 .problems),
                ElementsAre(EndsWith("did you mean <executable>?")));
}

TEST(UnparsedElements, AttributesElementsWithinAValueAndTextOutsideAreNamed) {
    EXPECT_THAT(remarks_on(R"(<options><no_gpus value="0"/></options>)"),
                ElementsAre(HasSubstr("the attribute value of <no_gpus> is ignored")));
    EXPECT_THAT(remarks_on("<options><ncpus>2<no_gpus/></ncpus></options>"),
                ElementsAre(HasSubstr("<no_gpus> has no meaning in <ncpus>")));
    EXPECT_THAT(sentences_of(read_cc_config("Code:\n<cc_config/>").problems),
                ElementsAre(HasSubstr(R"(the text "Code:" outside <cc_config>)")));
}

TEST(UnparsedElements, TagsThatDifferInCaseAndPercentagesOfAGpuAreNoMistake) {
    const auto [config, problems] = read_app_config(
        "<App_Config><app><name><![CDATA[<A>]]></NAME><gpu_versions><gpu_usage>50 %</gpu_usage>"
        "</gpu_versions></app></app_config>",
        "");
    EXPECT_THAT(sentences_of(problems), ElementsAre());
    EXPECT_EQ(config.rule_for("<A>")->gpu_usage, Share::ratio(1, 2));
}

TEST(Limits, AUsersFileIsRefusedBeyondItsSizeElementsOrDepth) {
    EXPECT_THAT(remarks_on(std::string(1 << 20, ' ')),
                ElementsAre("cc_config.xml:1: it is longer than the limit of 1 MiB"));
    EXPECT_THAT(remarks_on(repeated("<a/>\n", 10'000)),
                ElementsAre("cc_config.xml:10001: it has more than the limit of 10000 elements"));
    EXPECT_THAT(remarks_on(repeated("<a>", 64) + repeated("</a>", 64)),
                ElementsAre("cc_config.xml:2: elements are nested deeper than the limit of 64"));
    EXPECT_THAT(remarks_on(repeated("<a>", 63) + repeated("</a>", 63)),
                Contains(HasSubstr("<a> has no meaning")));
}

TEST(Limits, AServersReplyIsRefusedBeyondTheDepth) {
    const std::string deep = repeated("<a>", 100'000) + repeated("</a>", 100'000);
    EXPECT_THAT(read_scheduler_reply("<scheduler_reply>" + deep + "</scheduler_reply>").error(),
                HasSubstr("deeper than the limit"));
}

}  // namespace
}  // namespace divvy
