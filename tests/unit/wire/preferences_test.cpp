// Computing preferences: how they are read, and what they make the planner do.
#include "wire/config/preferences.h"

#include <gmock/gmock.h>

#include "model/config/timetable.h"
#include "plan/limits/suspend_reasons.h"
#include "scenario.h"
#include "state/rules/traffic.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Time sunday = std::chrono::sys_days{std::chrono::year{2027} / 1 / 3};

Parsed<Preferences> overriding(const Preferences& base, const std::string& xml) {
    return read_own_preferences("<global_preferences>\n" + xml + "</global_preferences>", base);
}

Preferences preferring(const std::string& xml) {
    const Parsed<Preferences> parsed = overriding({}, xml);
    EXPECT_THAT(parsed.problems, IsEmpty());
    return parsed.value;
}

TEST(Preferences, AVenueReplacesTheGeneralBlockAndAnUnknownOneDoesNot) {
    const std::string xml = R"(<global_preferences><max_ncpus_pct>50</max_ncpus_pct>
        <run_if_user_active/><venue name="work"><disk_interval>5</disk_interval></venue>
        </global_preferences>)";
    const Preferences work = read_web_preferences(xml, "work").value;
    EXPECT_EQ(work.checkpoint_interval, 5s);
    EXPECT_EQ(work.cpu_limit.in_use, Share::whole());
    EXPECT_FALSE(work.run_in_use);
    EXPECT_EQ(read_web_preferences(xml, "school").value.cpu_limit.in_use, percent(50));
}

TEST(Preferences, AnOverrideChangesOnlyWhatItNames) {
    const Preferences base =
        preferring("<disk_interval>5</disk_interval><max_ncpus_pct>50</max_ncpus_pct>");
    const Preferences both = overriding(base, "<max_ncpus_pct>0</max_ncpus_pct>").value;
    EXPECT_EQ(both.checkpoint_interval, 5s);
    EXPECT_EQ(both.cpu_limit.in_use, Share::whole());
}

TEST(Preferences, ABadValueIsNamedWithItsLine) {
    const Problems problems = overriding({}, "\n<start_hour>25</start_hour>").problems;
    ASSERT_EQ(problems.size(), 1);
    EXPECT_THAT(problems[0].text(), HasSubstr("global_prefs_override.xml:3"));
    EXPECT_THAT(problems[0].text(), HasSubstr("start_hour"));
}

TEST(Timetables, WrapPastMidnightAndGiveWayToADaysOwnHours) {
    const Timetable week = preferring(R"(<start_hour>22</start_hour><end_hour>6.5</end_hour>
        <day_prefs><day_of_week>1</day_of_week><start_hour>24</start_hour><end_hour>0</end_hour>
        </day_prefs>)")
                               .computing_hours;
    EXPECT_TRUE(allows(week, sunday + 6h, 0));
    EXPECT_FALSE(allows(week, sunday + 6h, 3600));
    EXPECT_EQ(next_change(week, sunday + 6h, 0), sunday + 390min);
    EXPECT_EQ(next_change(week, sunday + 7h, 0), sunday + 22h);
    EXPECT_EQ(next_change(week, sunday + 23h, 0), sunday + 24h);
    EXPECT_EQ(next_change(week, sunday + 24h, 0), sunday + 48h);
    EXPECT_EQ(next_change({}, sunday, 0), never);
}

TEST(Timetables, EndThePlanAndYieldToAlways) {
    Scenario scene = Scenario{}.cpu_tasks("a", 1);
    scene.now = sunday + 12h;
    scene.preferences = preferring("<start_hour>13</start_hour><end_hour>14</end_hour>");
    EXPECT_THAT(scene.run().running(), IsEmpty());
    EXPECT_EQ(scene.plan().valid_until, sunday + 13h);
    scene.state.run_mode.lasting = Mode::always;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0"));
}

TEST(Quota, CountsBothDirectionsOverItsDays) {
    const Preferences preferences = preferring(
        "<daily_xfer_limit_mb>1</daily_xfer_limit_mb><daily_xfer_period_days>2</"
        "daily_xfer_period_days>");
    State state;
    record_traffic(state, {.up = {600'000}}, sunday);
    EXPECT_FALSE(is_over_quota(state, preferences, sunday));
    record_traffic(state, {.down = {600'000}}, sunday + 24h);
    EXPECT_TRUE(is_over_quota(state, preferences, sunday + 47h));
    EXPECT_FALSE(is_over_quota(state, preferences, sunday + 48h));
}

TEST(InUse, HasLimitsOfItsOwnForCpusAndTheirThrottle) {
    Scenario scene = Scenario{}.cpu_tasks("a", 9);
    scene.preferences = preferring(R"(<max_ncpus_pct>25</max_ncpus_pct>
        <niu_max_ncpus_pct>75</niu_max_ncpus_pct><cpu_usage_limit>40</cpu_usage_limit>
        <niu_cpu_usage_limit>100</niu_cpu_usage_limit>)");
    scene.desktop.is_in_use = true;
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0"));
    EXPECT_EQ(scene.placement_of("a_0").duty, percent(40));
    scene.desktop.is_in_use = false;
    EXPECT_EQ(scene.run().running().size(), 3);
    EXPECT_EQ(scene.placement_of("a_0").duty, Share::whole());
}

TEST(InUse, StopsOnlyTheGpusThatDoNotShrink) {
    Scenario scene = Scenario{}.gpu(4).gpu(4).gpu_tasks("a", 2).cpu_tasks("b", 1);
    scene.preferences.run_gpus_in_use = false;
    scene.desktop.is_in_use = true;
    EXPECT_EQ(scene.reason_for("a_0"), "the computer is in use");
    scene.policy("<device><id>card1</id><in_use_percent>50</in_use_percent></device>");
    EXPECT_THAT(scene.run().running(), ElementsAre("a_0", "b_0"));
    EXPECT_EQ(scene.assignment_of("a_0").gpu_id, "card1");
}

}  // namespace
}  // namespace divvy
