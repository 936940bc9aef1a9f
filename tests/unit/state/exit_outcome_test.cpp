// What the end of a process means, and when a task has passed its bounds.
#include <gmock/gmock.h>

#include "model/base/boinc_codes.h"
#include "state/rules/exit_outcome.h"

namespace divvy {
namespace {

using namespace std::chrono_literals;

template <class Kind>
bool is(const ExitFacts& facts, int early_exits = 0) {
    return std::holds_alternative<Kind>(judge_exit(facts, early_exits));
}

int status_after(const ExitFacts& facts, int early_exits = 0) {
    return std::get<TaskFailure>(judge_exit(facts, early_exits)).exit_status;
}

TEST(Exit, ZeroIsSuccessOnlyWithAFinishFile) {
    EXPECT_TRUE(is<Finished>({.finish_status = 0}));
    EXPECT_TRUE(is<Restart>({}));
}

TEST(Exit, AnErrorCodeOrACrashFailsTheTask) {
    EXPECT_EQ(status_after({.exit_code = 7}), 7);
    EXPECT_EQ(status_after({.finish_status = 300}), 300);
    EXPECT_EQ(status_after({.signal = 11}), 11);
    EXPECT_EQ(status_after({.start_error = "Exec format error"}), code::could_not_start);
}

TEST(Exit, ACrashOnTheWayOutCostsNoResult) {
    EXPECT_TRUE(is<Finished>({.signal = 11, .finish_status = 0}));
    EXPECT_EQ(status_after({.signal = 11, .finish_status = 3}), 11);
}

TEST(Exit, ASignalFromOutsideIsToldFromACrash) {
    for (const int signal : {1, 2, 3, 9, 15}) EXPECT_TRUE(is_killed({.signal = signal}));
    EXPECT_FALSE(is_killed({.signal = 11}));
    EXPECT_FALSE(is_killed({.signal = 9, .finish_status = 3}));
}

TEST(Exit, AfterOurOwnQuitTheCodeIsIgnored) {
    EXPECT_TRUE(is<Stopped>({.exit_code = 1, .told_to_quit = true}));
    EXPECT_TRUE(is<Stopped>({.signal = 11, .told_to_quit = true}));
}

TEST(Exit, FinishedWorkIsKeptWhoeverEndsTheProcess) {
    EXPECT_TRUE(is<Finished>({.told_to_quit = true, .finish_status = 0}));
    EXPECT_TRUE(is<Finished>({.signal = 9, .finish_status = 0}));
}

TEST(Exit, ATemporaryExitComesBeforeTheCode) {
    const ExitOutcome outcome =
        judge_exit({.exit_code = 1, .temporary_exit = TemporaryExit{20s, "busy"}});
    EXPECT_EQ(std::get<Restart>(outcome).pause.delay, 20s);
}

TEST(Exit, MoreThanAHundredWithoutACheckpointFailTheTask) {
    EXPECT_TRUE(is<Restart>({}, 99));
    EXPECT_EQ(status_after({}, 100), code::too_many_exits);
}

int status_for(const Progress& progress, double seconds_allowed = 300) {
    const Workunit workunit{.fpops_bound = seconds_allowed * 1e9, .disk_bound = {1000}};
    return exceeded_limit(progress, workunit, {}, {Bytes{5000}, true, progress.peak_disk})
        .value_or(TaskFailure{})
        .exit_status;
}

TEST(Limits, EachHasItsOwnCode) {
    EXPECT_EQ(status_for({.current = {.elapsed = 300s}, .memory = {5000}, .peak_disk = {1000}}), 0);
    EXPECT_EQ(status_for({.current = {.elapsed = 301s}}), code::time_limit_exceeded);
    EXPECT_EQ(status_for({.peak_disk = {1001}}), code::disk_limit_exceeded);
    EXPECT_EQ(status_for({.memory = {5001}}), code::memory_limit_exceeded);
}

TEST(Limits, ATimeBoundUnderTwoMinutesIsTakenForAMistake) {
    EXPECT_EQ(status_for({.current = {.elapsed = 1h}}, 10), 0);
}

}  // namespace
}  // namespace divvy
