// What one app can do to the client and to other tasks through the page that they have in common.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "gate/environment.h"
#include "gpu/gpu_control.h"
#include "scenario.h"

namespace divvy {
namespace {

// A task's pages, opened as its gate opens them.
struct TaskView {
    explicit TaskView(const Environment& environment)
        : file{gate::open_page(environment.at(gate::variable::page).c_str())},
          own_file{gate::open_page(environment.at(gate::variable::own_page).c_str())},
          common{*static_cast<gate::ControlPage*>(gate::map_page(file.get(), sizeof common))},
          own{*static_cast<gate::ControlPage*>(gate::map_page(own_file.get(), sizeof own))},
          seat{own.seats.at(std::stoi(environment.at(gate::variable::seat)))} {}

    Descriptor file;
    Descriptor own_file;
    gate::ControlPage& common;
    gate::ControlPage& own;
    gate::Seat& seat;
};

class CommonPage : public testing::Test {
protected:
    CommonPage() { control.follow({.mechanism = EnforceWith::time_gate}); }

    TaskView start(const std::string& name) {
        return TaskView{
            control
                .admit({"", name}, {.lane = {.units = gpu.all_units()}, .time = Share::ratio(1, 2)})
                .value()};
    }

    // Gives the seconds until the page is given up, or `most`.
    int seconds_held(gate::Seat& seat, int most) {
        int seconds = 0;
        for (; seconds < most && !control.take_damage(); ++seconds) {
            ++seat.holds;
            control.sample(now += gate::second);
        }
        return seconds;
    }

    static void scribble(gate::ControlPage& page, unsigned seed) {
        std::vector<std::uint32_t> words(sizeof page / 4, seed);
        if (seed != 0 && seed != ~0U) std::ranges::generate(words, std::mt19937{seed});
        std::memcpy(static_cast<void*>(&page), words.data(), sizeof page);
    }

    Gpu gpu = Scenario{}.gpu(4).gpus.at(0);
    GpuControl control = GpuControl::create(gpu).value();
    gate::Nanoseconds now = gate::monotonic_now();
};

TEST_F(CommonPage, CannotBeResized) {
    const TaskView task = start("a");
    for (const int file : {task.file.get(), task.own_file.get()}) {
        EXPECT_NE(ftruncate(file, 0), 0);
        EXPECT_NE(ftruncate(file, 1 << 30), 0);
        EXPECT_NE(fcntl(file, F_ADD_SEALS, F_SEAL_FUTURE_WRITE), 0);
    }
}

TEST_F(CommonPage, WithGarbageInItSaysNothingOfAnotherTaskAndIsLeft) {
    for (const unsigned seed : {0U, ~0U, 1U, 2U, 3U}) {
        const TaskView victim = start("victim");
        const TaskView vandal = start("vandal");
        scribble(vandal.common, seed);
        scribble(vandal.own, seed);
        control.sample(now += gate::second);

        const GateStatus status = control.status_of({"", "victim"});
        EXPECT_FALSE(status.lost_device || status.executing_since || status.longest_kernel);
        EXPECT_LE(control.pids_to_end({"", "vandal"}).size(), 16);
        EXPECT_TRUE(control.take_damage());
        EXPECT_TRUE(victim.own.is_alone && victim.own.enforcing);
        EXPECT_EQ(victim.own.lanes[0].time, 250'000);
        control.release({"", "vandal"});
        EXPECT_EQ(victim.own.lanes[0].time, 500'000);
        control.release({"", "victim"});
    }
}

TEST_F(CommonPage, IsNewForTasksThatStartAfterItsDamageAndTheLimitHoldsForAllTogether) {
    const TaskView vandal = start("vandal");
    vandal.common.lanes[0].time = gate::whole_time;
    const TaskView later = start("later");
    scribble(vandal.common, 1);
    EXPECT_TRUE(control.take_damage());
    control.sample(now += gate::second);

    EXPECT_FALSE(control.take_damage() || later.own.is_alone);
    EXPECT_EQ(later.common.lanes[0].time + vandal.own.lanes[0].time, 500'000);
}

TEST_F(CommonPage, IsLeftOnceItHasHeldATaskUpForNoReason) {
    const TaskView victim = start("victim");
    start("other");
    EXPECT_THAT(seconds_held(victim.seat, 100), testing::AllOf(testing::Gt(10), testing::Lt(20)));
    EXPECT_TRUE(victim.own.is_alone);
}

TEST_F(CommonPage, IsKeptWhileATaskWaitsForALongKernelOrIsSuspended) {
    const TaskView waiting = start("waiting");
    const TaskView slow = start("slow");
    const int claim = gate::claim_worker(slow.own_file.get(), 0);
    ASSERT_EQ(claim, 0);
    slow.own.worker_count = 1;
    slow.own.workers[0].oldest_since = now;
    EXPECT_EQ(seconds_held(waiting.seat, 100), 100);
    slow.own.workers[0].oldest_since = 0;
    EXPECT_EQ(seconds_held(waiting.seat, 100), 100);

    for (int second = 0; second < 1000; ++second) control.sample(now += gate::second);
    EXPECT_FALSE(control.take_damage());
}

TEST_F(CommonPage, LetsNoAppNameAnothersProcessAsItsOwn) {
    const TaskView victim = start("victim");
    const TaskView liar = start("liar");
    victim.own.worker_count = liar.own.worker_count = 2;
    victim.own.workers[0].pid = liar.own.workers[0].pid = 41;
    liar.own.workers[1].pid = 42;
    liar.own.workers[0].oldest_since = liar.own.workers[1].oldest_since = now;
    EXPECT_THAT(control.pids_to_end({"", "liar"}), testing::ElementsAre(42));
}

}  // namespace
}  // namespace divvy
