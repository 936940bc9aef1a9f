// What the gate expects of kernels and of frames.
#include <gmock/gmock.h>

#include <memory>

#include "gate/durations.h"
#include "gate/frames/cadence.h"

namespace divvy {
namespace {

using gate::millisecond;

TEST(Durations, AFirstLaunchThatIncludesCompilingIsSoonForgotten) {
    const auto durations = std::make_unique<gate::Durations>();
    EXPECT_EQ(durations->expected(7), gate::Durations::unknown);
    EXPECT_EQ(durations->learn(7, 900 * millisecond, true).usual, 0);
    durations->learn(7, millisecond, true);
    EXPECT_EQ(durations->expected(7), millisecond);
    EXPECT_EQ(durations->expected(8), gate::Durations::unknown);
}

TEST(Durations, OneSlowLaunchIsNotTakenForTheUsual) {
    const auto durations = std::make_unique<gate::Durations>();
    for (int i = 0; i < 10; ++i) durations->learn(7, millisecond, true);
    EXPECT_EQ(durations->learn(7, 50 * millisecond, true).usual, millisecond);
}

TEST(Durations, ASlowdownShowsAgainstTheFastestTime) {
    const auto durations = std::make_unique<gate::Durations>();
    gate::Durations::Lesson lesson;
    for (int i = 0; i < 10; ++i) lesson = durations->learn(7, 4 * millisecond, true);
    for (int i = 0; i < 100; ++i) lesson = durations->learn(7, 8 * millisecond, true);
    EXPECT_NEAR(static_cast<double>(lesson.fastest) / static_cast<double>(lesson.judged), 0.5,
                0.01);
}

gate::Nanoseconds next_after(std::initializer_list<int> last_starts) {
    gate::Cadence cadence;
    for (int start = 10; start <= 100; start += 10) cadence.note_frame(start * millisecond);
    for (const int start : last_starts) cadence.note_frame(start * millisecond);
    return cadence.next_frame() / millisecond;
}

TEST(Cadence, IsNotMovedByALateFrameOrADroppedOne) {
    EXPECT_EQ(next_after({}), 110);
    EXPECT_EQ(next_after({113}), 120);
    EXPECT_EQ(next_after({120}), 130);
}

}  // namespace
}  // namespace divvy
