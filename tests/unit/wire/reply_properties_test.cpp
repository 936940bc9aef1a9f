// Whatever bytes a reply holds, the state reads back equal. Whatever damage the state file takes,
// that costs only the records that were hit.
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "model/base/text.h"
#include "wire/round_trip.h"
#include "wire/state/state_file.h"
#include "wire/state/state_salvage.h"

namespace divvy {
namespace {

using namespace std::string_view_literals;

// clang-format off
constexpr std::array awkward_texts{
    "</client_state>"sv, "</scheduler_reply>"sv, "</workunit>"sv, "</project>"sv, "</account>"sv,
    "</project_preferences>"sv, "</Project_Preferences>"sv, "</opaque>"sv, "</stderr_out>"sv,
    "\n<project>\n"sv, "\n<result><name>x</name></result>\n"sv, "\n9\n<entry>\n"sv, "<message>"sv,
    "<stderr_out>"sv, "<command_line>"sv, "</message>"sv, "<note></client_state></note>"sv,
    "<note>\x03</note>"sv, "<client_state></client_state>"sv, "<name\xC3\xA9>x</name\xC3\xA9>"sv,
    "<a b='/' b='>'>x</a>"sv, "<a:b/>"sv, "<!--"sv, "-->"sv, "<![CDATA["sv, "]]>"sv, "<?"sv, "<"sv,
    ">"sv, "&"sv, "&#0;"sv, "&#3;"sv, "&#10;"sv, "&amp;#10;"sv, "&#155;"sv, "&#233;"sv, "&nbsp;"sv,
    "\x03"sv, "\0"sv, "\n"sv, "\r"sv, "\x1B[2J"sv, "\xC2\x9B"sv, "\xE9"sv, "\xEF\xBF\xBF"sv,
    "\xE2\x80\xAE"sv, "/workunit"sv, "job_keywords"sv, "../x"sv, "nan"sv, "inf"sv, "-1"sv, "0"sv,
    "1e308"sv, "-1e308"sv, "1e-300"sv, "2147483648"sv, "9e18"sv, ""sv};
// clang-format on

class Mangler {
public:
    explicit Mangler(unsigned seed) : random_{seed} {}

    // The standard fixes the generator's numbers but not a distribution's.
    std::size_t below(std::size_t bound) { return random_() % bound; }

    std::string mangled(std::string text) {
        for (std::size_t changes = 1 + below(8); changes > 0; --changes) {
            const std::size_t after_tag = text.find('>', below(text.size())) + 1;
            const std::size_t next_tag = std::min(text.find('<', after_tag), text.size());
            switch (below(5)) {
                case 0: text.replace(after_tag, next_tag - after_tag, awkward()); break;
                case 1: text.insert(after_tag, awkward() + awkward()); break;
                case 2:
                    text.insert(after_tag, "<extra>" + awkward() + awkward() + "</extra>");
                    break;
                case 3: text.insert(after_tag, text.substr(below(text.size()), below(300))); break;
                default: text[below(text.size())] = static_cast<char>(below(256));
            }
        }
        return text;
    }

private:
    std::string awkward() {
        const std::string_view part = awkward_texts.at(below(awkward_texts.size()));
        std::string text{part};
        for (std::size_t more = below(12) == 0 ? below(1500) : 0; more > 0; --more) text += part;
        return text;
    }

    std::mt19937 random_;
};

TEST(ReplyProperty, WhateverASchedulerSendsTheStateReadsBackEqual) {
    constexpr unsigned seeds = 300;
    const std::string reply =
        replace_all(full_scheduler_reply("new", 2), "new.example", "b.example");
    ASSERT_EQ(round_trip_of_reply(reply).new_tasks, 2);
    unsigned with_tasks = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        const RoundTrip trip = round_trip_of_reply(Mangler{seed}.mangled(reply));
        ASSERT_THAT(trip.faults, testing::IsEmpty()) << "seed " << seed;
        with_tasks += trip.new_tasks > 0 ? 1 : 0;
    }
    EXPECT_GT(with_tasks, seeds / 3) << "a reply that is refused proves little";
}

TEST(ReplyProperty, WhateverAnAccountManagerSendsItsFilesReadBackEqual) {
    constexpr unsigned seeds = 150;
    unsigned taken = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        const RoundTrip trip =
            round_trip_of_manager_reply(Mangler{seed}.mangled(full_manager_reply()));
        ASSERT_THAT(trip.faults, testing::IsEmpty()) << "seed " << seed;
        taken += trip.is_taken ? 1 : 0;
    }
    EXPECT_GT(taken, seeds / 3);
}

// Zeros, a lost stretch or a lost end.
std::string with_damage(std::string text, Mangler& chance) {
    const std::size_t at = chance.below(text.size() - 20);
    const std::size_t length =
        std::min(text.size() - at, 1 + chance.below(chance.below(2) == 0 ? 40 : 4096));
    return chance.below(4) == 0 ? text.substr(0, at) : text.replace(at, length, length, '\0');
}

TEST(DamageProperty, WithTheEarlierFileNothingThatItHeldIsLost) {
    const State state = state_of_three_projects();
    const std::string text = write_state(state, {});
    const auto sorted_lines = [](State whole) {
        for (Project& project : whole.projects) project.rpc_seqno = 0;
        std::vector<std::string> lines;
        for (const Project& project : whole.projects) {
            for (const std::string& line : split_lines(stored_fields(project)))
                lines.push_back(project.url + line);
        }
        std::ranges::sort(lines);
        return lines;
    };
    const std::vector<std::string> expected = sorted_lines(state);
    for (unsigned seed = 0; seed < 100; ++seed) {
        Mangler chance{seed};
        const std::string damaged = with_damage(text, chance);
        ASSERT_FALSE(read_state(damaged, "")) << "seed " << seed;
        ASSERT_TRUE(sorted_lines(salvage_state(damaged, text, {})) == expected) << "seed " << seed;
    }
}

TEST(DamageProperty, WithoutItNoTaskGoesToAnotherProject) {
    const std::string text = write_state(state_of_three_projects(), {});
    const std::array<std::string, 3> urls{"https://a.example/", "https://b.example/",
                                          "https://c.example/"};
    for (unsigned seed = 0; seed < 100; ++seed) {
        Mangler chance{seed};
        for (const Project& project : salvage_state(with_damage(text, chance), "", urls).projects) {
            for (const Task& task : project.tasks)
                ASSERT_EQ("https://" + task.name.substr(0, 1) + ".example/", project.url)
                    << "seed " << seed;
        }
    }
}

}  // namespace
}  // namespace divvy
