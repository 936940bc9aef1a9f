// What the gate expects of kernels and of frames.
#include <gmock/gmock.h>

#include <memory>

#include "gate/frames/cadence.h"
#include "gate/pacing/durations.h"

namespace divvy::gate::test {
namespace {

class Forecasts : public testing::Test {
protected:
    Durations::Finding learn(std::initializer_list<Mix::Part> parts, Nanoseconds duration,
                             int times = 1) {
        Mix mix;
        for (const auto& [kind, count] : parts) {
            for (int i = 0; i < count; ++i) mix.add(kind, durations_->forecast(kind));
        }
        Durations::Finding finding;
        for (int i = 0; i < times; ++i) finding = durations_->learn(mix, {duration, true, true});
        return finding;
    }

    Forecast of(Kind kind) const { return durations_->forecast(kind); }

    std::unique_ptr<Durations> durations_ = std::make_unique<Durations>();
};

TEST_F(Forecasts, AFirstLaunchThatIncludesCompilingIsSoonForgotten) {
    EXPECT_EQ(of(7).typical, Durations::unknown);
    EXPECT_EQ(learn({{7, 1}}, 900 * millisecond).longest_kernel, 0);
    learn({{7, 1}}, millisecond);
    EXPECT_EQ(of(7).longest, millisecond);
    EXPECT_EQ(of(8).typical, Durations::unknown);
}

TEST_F(Forecasts, ANewKindGetsWhatTheKnownOnesLeaveOfABatch) {
    learn({{7, 1}}, millisecond, 3);
    learn({{7, 10}, {8, 2}}, 30 * millisecond);
    EXPECT_EQ(of(7).typical, millisecond);
    EXPECT_EQ(of(8).typical, 10 * millisecond);
    EXPECT_FALSE(of(8).is_settled);
}

TEST_F(Forecasts, OneSlowLaunchIsNotTakenForTheUsual) {
    learn({{7, 1}}, millisecond, 10);
    EXPECT_EQ(learn({{7, 1}}, 50 * millisecond).longest_kernel, millisecond);
    learn({{7, 1}}, millisecond, 20);
    EXPECT_LT(of(7).longest, 2 * millisecond);
}

TEST_F(Forecasts, ARepeatedOverrunIsAllowedForUntilItHasLongStopped) {
    for (int round = 0; round < 2; ++round) {
        learn({{7, 1}}, millisecond, 20);
        learn({{7, 1}}, 50 * millisecond);
    }
    learn({{7, 1}}, millisecond, 100);
    EXPECT_GT(of(7).longest, 40 * millisecond);
    learn({{7, 1}}, millisecond, 5000);
    EXPECT_LE(of(7).longest, 2 * of(7).typical);
}

TEST_F(Forecasts, ASlowdownShowsAgainstTheFastestTime) {
    learn({{7, 1}}, 4 * millisecond, 10);
    const Durations::Finding finding = learn({{7, 1}}, 8 * millisecond, 100);
    EXPECT_NEAR(static_cast<double>(finding.fastest) / static_cast<double>(finding.judged), 0.5,
                0.01);
}

Nanoseconds next_after(std::initializer_list<int> last_starts) {
    Cadence cadence;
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
}  // namespace divvy::gate::test
