// The demo's projects accept right answers only.
#include <gmock/gmock.h>

#include <fmt/format.h>

#include "sciences.h"

namespace divvy {
namespace {

std::string output_of(const demo::Science& science, int round, double error = 0) {
    std::vector<double> numbers = science.answer(round);
    numbers.back() += error;
    return fmt::format("{} {}\n", round, fmt::join(numbers, " "));
}

TEST(DemoProjects, RejectAWrongNumberAMissingRoundAndAnExtraOne) {
    for (const demo::Science& science : demo::sciences()) {
        const std::string first = output_of(science, 5);
        const double error = std::max(3 * science.tolerance, 1e-6 * science.answer(6).back());
        EXPECT_TRUE(is_valid(science, first + output_of(science, 6), 5, 2));
        EXPECT_FALSE(is_valid(science, first + output_of(science, 6, error), 5, 2));
        EXPECT_FALSE(is_valid(science, first, 5, 2));
        EXPECT_FALSE(is_valid(science, first + first, 5, 1));
        EXPECT_FALSE(is_valid(science, "5 nan nan nan\n", 5, 1));
    }
}

// As counted by `seq 1000000000 1000065535 | factor`.
TEST(DemoProjects, KnowHowManyPrimesFollowABillion) {
    EXPECT_THAT(demo::sciences()[0].answer(0), testing::ElementsAre(3157));
}

}  // namespace
}  // namespace divvy
