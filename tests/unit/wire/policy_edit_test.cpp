// Writing the sliders into cc_config.xml.
#include <gmock/gmock.h>

#include "model/base/text.h"
#include "scenario.h"
#include "wire/config/cc_config.h"
#include "wire/config/policy_edit.h"

namespace divvy {
namespace {

using testing::HasSubstr;

constexpr const char* by_hand = R"(<!-- my rig -->
<cc_config>
    <options><ncpus>3</ncpus></options>
    <gpu_partition>
        <max_percent>80 <!-- summer --></max_percent>
        <project>
            <url>http://poem.example</url>
            <percent>25</percent>
        </project>
    </gpu_partition>
</cc_config>
)";

std::string edited(const std::string& file, const OptionEdit& edit, const Gpu* gpu = nullptr) {
    return edit_policy(file, {.edits = {edit}}, gpu).value();
}

OptionEdit setting_to(std::string_view name, const OptionValue& value) {
    return {&policy_option(name), value};
}

TEST(PolicyEdit, ChangesTheValueAndNoOtherByte) {
    EXPECT_EQ(edited(by_hand, setting_to("max_percent", 50.0)), replace_all(by_hand, "80", "50"));
    EXPECT_EQ(edited(by_hand, percentage_edit("https://poem.example/", 12.5)),
              replace_all(by_hand, "25", "12.5"));
}

TEST(PolicyEdit, AddsLinesInTheFilesOwnStyle) {
    const std::string windows = replace_all(by_hand, "\n", "\r\n");
    EXPECT_EQ(edited(windows, setting_to("sharing", "split")),
              replace_all(windows, "    </gpu_partition>",
                          "        <sharing>split</sharing>\r\n    </gpu_partition>"));
}

TEST(PolicyEdit, TakesAPercentageAway) {
    EXPECT_EQ(edited(by_hand, percentage_edit("https://poem.example/", std::nullopt)),
              replace_all(by_hand, "            <percent>25</percent>\n", ""));
}

TEST(PolicyEdit, BeginsAFileWhereThereIsNone) {
    EXPECT_EQ(edited("", setting_to("reserve_compute_units", 2.0)), R"(<cc_config>
  <gpu_partition>
    <reserve_compute_units>2</reserve_compute_units>
  </gpu_partition>
</cc_config>
)");
}

TEST(PolicyEdit, OneCardIsNamedByItsIdAndEveryCardOverridesThat) {
    const std::vector<Gpu> gpus = Scenario{}.gpu(4).gpu(4).gpus;
    const auto limit = [&](const std::string& file, int card) {
        return read_cc_config(file).value.policy.settings_for(gpus.at(card)).max_percent;
    };
    const std::string one = edited(by_hand, setting_to("max_percent", 30.0), &gpus[1]);
    EXPECT_THAT(one, HasSubstr("<id>card1</id>"));
    EXPECT_EQ(limit(one, 0), percent(80));
    EXPECT_EQ(limit(one, 1), percent(30));
    EXPECT_EQ(limit(edited(one, setting_to("max_percent", 60.0)), 1), percent(60));
}

TEST(PolicyEdit, TheReserveStaysTheDefaultOneUnlessItIsSet) {
    const Gpu gpu = Scenario{}.gpu(4).gpus.at(0);
    const auto is_default = [&](const std::string& file) {
        return read_cc_config(file).value.policy.settings_for(gpu).reserve_is_default;
    };
    EXPECT_TRUE(is_default(edited(by_hand, setting_to("max_percent", 50.0), &gpu)));
    const std::string set = edited(by_hand, setting_to("reserve_compute_units", 1.0));
    EXPECT_FALSE(is_default(set));
    EXPECT_TRUE(is_default(edited(set, setting_to("reserve_compute_units", "auto"))));
    EXPECT_TRUE(is_default(edited(set, setting_to("reserve_compute_units", "auto"), &gpu)));
}

TEST(PolicyEdit, AProjectKeepsItsMechanismWhenItsPercentageGoes) {
    const std::string own = "<enforce_with>none</enforce_with>";
    const std::string file = replace_all(by_hand, "</url>", "</url>" + own);
    EXPECT_THAT(edited(file, percentage_edit("https://poem.example/", std::nullopt)),
                HasSubstr(own));
}

TEST(PolicyEdit, UnsettingForOneCardReachesEachOfItsOwnBlocksAndNoSharedOne) {
    const std::string own = "<hang_seconds>5</hang_seconds>";
    const std::string file = "<cc_config><gpu_partition><device><id>card0</id>" + own +
                             "</device><device><type>ATI</type><hang_seconds>9</hang_seconds>"
                             "</device></gpu_partition></cc_config>";
    const Gpu gpu = Scenario{}.gpu(4).gpus.at(0);
    EXPECT_EQ(edited(file, {&policy_option("hang_seconds")}, &gpu), replace_all(file, own, ""));
}

TEST(PolicyEdit, AUrlStaysText) {
    const std::string url = "https://a.example/?x=<1>&y";
    const std::string file = edited("", percentage_edit(url, 5));
    EXPECT_EQ(read_cc_config(file).value.policy.all_gpus.projects.at(0).subject, url);
}

TEST(PolicyEdit, LeavesABrokenFileAlone) {
    EXPECT_EQ(edit_policy("<cc_config>\n<options>\n</cc_config>",
                          {.edits = {setting_to("lend", true)}}, nullptr)
                  .error(),
              "cc_config.xml:2: <options> is not closed");
}

}  // namespace
}  // namespace divvy
