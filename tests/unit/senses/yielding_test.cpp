// Giving way to other programs, second by second.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "plan/senses/card_senses.h"

namespace divvy {
namespace {

using testing::Each;
using testing::ElementsAre;

// A program rests between its frames. Tasks that have a share draw each frame out by their time
// slices, for that share of the time.
struct Desk {
    int tasks = 3;
    double inflation = 1;  // of what the driver says while the tasks compute
    Yielding yielding;
    Seconds now{};

    double share() const { return yielding.shrinkage().limit.fraction(); }

    std::vector<double> run(int seconds, double wanted, double video = 0) {
        std::vector<double> shares;
        for (int second = 0; second < seconds; ++second) {
            const double slowed = 1.14 * (1 + (yielding.is_active() ? 1 : tasks));
            const double got = std::lerp(wanted, wanted / (wanted * slowed + 1 - wanted), share());
            yielding = next_step(yielding, {share() > 0 ? got * inflation : got, video, "program"},
                                 tasks, now += Seconds{1});
            shares.push_back(share());
        }
        return shares;
    }
};

TEST(Yielding, AGameGetsTheWholeCardFromItsSecondSampleAndKeepsIt) {
    for (const int tasks : {1, 3, 6}) {
        for (const double wanted : {0.42, 0.49, 0.7, 1.0}) {
            Desk desk{.tasks = tasks};
            desk.run(1, wanted);
            EXPECT_THAT(desk.run(600, wanted), Each(0)) << tasks << " tasks, " << wanted;
            EXPECT_EQ(desk.yielding.shrinkage().program, "program");
        }
    }
}

TEST(Yielding, ALoadingScreenIsBridgedAndTasksAreBackSoonAfterTheEnd) {
    Desk desk;
    desk.run(20, 1);
    EXPECT_THAT(desk.run(8, 0.05), Each(0));
    EXPECT_THAT(desk.run(20, 1), Each(0));
    EXPECT_EQ(desk.run(11, 0).back(), 1);
}

TEST(Yielding, LightUseLeavesBoincTheRestLessAMargin) {
    for (const auto& [wanted, left] : {std::pair{0.1, 0.8}, {0.2, 0.7}, {0.35, 0.55}}) {
        Desk desk;
        desk.run(15, wanted);
        EXPECT_THAT(desk.run(280, wanted), Each(testing::DoubleNear(left, 0.051))) << wanted;
        EXPECT_EQ(desk.run(12, 0).back(), 1);
    }
}

TEST(Yielding, AnEncoderThatFillsItsOwnEngineIsLightUse) {
    Desk desk;
    desk.run(2, 0.03, 1);
    EXPECT_THAT(desk.run(60, 0.03, 1), Each(testing::DoubleEq(0.6)));
}

TEST(Yielding, AVideoThatWobblesDoesNotMoveTheShare) {
    Desk desk{.tasks = 1};
    std::vector<double> shares(600);
    for (int second = 0; second < 600; ++second)
        shares[second] = desk.run(1, 0.18 + 0.01 * (second * 7 % 5)).back();
    EXPECT_THAT(std::vector(shares.begin() + 10, shares.end()), Each(shares.back()));
}

TEST(Yielding, AMenuThatTurnsIntoAGameGetsTheWholeCard) {
    Desk desk;
    desk.run(30, 0.15);
    desk.run(1, 0.5);
    EXPECT_THAT(desk.run(60, 0.5), Each(0));
}

TEST(Yielding, UseThatTheDriverOverstatesBesideTasksIsTriedOnlyNowAndThen) {
    Desk desk{.tasks = 1, .inflation = 3};
    EXPECT_LT(std::ranges::count(desk.run(3600, 0.15), 0.0), 36);
}

// The compositor draws all day, a browser stirs every few seconds, and about twelve times an hour
// something animates for up to three seconds.
TEST(Yielding, AnIdleDesktopCostsUnderHalfAPercentOfADay) {
    const std::map<int, Lineage> lineages{{1, {{{1, "gnome-shell"}}}},
                                          {2, {{{2, "firefox"}}}},
                                          {3, {{{3, "fahcore_22"}}, true}},
                                          {4, {{{4, "app"}, {40, "divvy-keeper"}, {50, "divvy"}}}}};
    std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const auto chance = [&](double most) {
        return std::uniform_real_distribution{0.0, most}(random);
    };
    Yielding yielding;
    double lost = 0;
    for (int second = 0, burst = 0; second < 86'400; ++second, --burst) {
        if (chance(300) < 1) burst = 1 + static_cast<int>(chance(3));
        const double browser = burst > 0 ? chance(0.5) : chance(5) < 1 ? chance(0.07) : 0;
        const std::vector<ProgramUse> programs{{1, chance(0.3)}, {2, browser}, {3, 0.3}, {4, 0.6}};
        yielding =
            next_step(yielding, sort_users(programs, lineages, {}, 50).others, 3, Seconds{second});
        lost += (1 - yielding.shrinkage().limit.fraction()) / 86'400;
    }
    RecordProperty("percent_lost", std::to_string(100 * lost));
    EXPECT_LT(lost, 0.005);
}

// As NVML on an H100: while tasks compute, each fifth of a second goes to whoever ran at one
// instant.
struct SampledDesk {
    Yielding yielding;
    Seconds now{};
    std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)

    double share() const { return yielding.shrinkage().limit.fraction(); }

    std::vector<double> run(int seconds, double wanted, const std::string& program = "program") {
        std::vector<double> shares;
        for (int second = 0; second < seconds; ++second) {
            const double part = std::min(wanted, yielding.is_active() ? 0.65 : 0.25);
            const double seen =
                share() == 0 ? wanted : std::binomial_distribution{5, part}(random) / 5.0;
            yielding =
                next_sampled_step(yielding, {seen, 0, seen > 0 ? program : ""}, now += Seconds{1});
            shares.push_back(share());
        }
        return shares;
    }
};

double mean_of(const std::vector<double>& shares) {
    return std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size());
}

TEST(SampledYielding, AGameGetsTheCardWhenItIsFirstSeenAndKeepsIt) {
    SampledDesk desk;
    double slow_seconds = 0;
    for (int game = 0; game < 100; ++game) {
        slow_seconds += 20 * mean_of(desk.run(20, 1));
        EXPECT_THAT(desk.run(100, 1), Each(0));
        EXPECT_EQ(desk.run(11, 0).back(), 1);
    }
    EXPECT_LT(slow_seconds / 100, 0.5);
}

TEST(SampledYielding, AVideoKeepsItsRoomThroughSecondsInWhichItIsNotSeen) {
    SampledDesk desk;
    desk.run(10, 0.2);
    const std::vector<double> shares = desk.run(3600, 0.2);
    EXPECT_GT(
        std::ranges::count_if(shares, [](double share) { return std::abs(share - 0.7) < 0.01; }),
        0.98 * 3600);
    EXPECT_EQ(desk.run(12, 0).back(), 1);
}

TEST(SampledYielding, AProgramThatHardlyUsesTheCardCostsLittleThoughItIsSeenAtAFifth) {
    for (const double wanted : {0.01, 0.02, 0.05})
        EXPECT_GT(mean_of(SampledDesk{}.run(36'000, wanted)), 0.995) << wanted;
}

TEST(SampledYielding, AGameIsFoundSoonAfterATrialThatFoundLess) {
    for (const double before : {0.02, 0.2}) {
        for (const char* game : {"program", "game"}) {
            SampledDesk desk;
            desk.run(100, before);
            desk.run(10, 1, game);
            EXPECT_THAT(desk.run(100, 1, game), Each(0)) << before << ' ' << game;
        }
    }
}

TEST(GpuUsers, ATasksProcessesAreItsOwnWhereverTheyHang) {
    const std::vector<TaskProcess> tasks{{{"url", "plain"}, 40}, {{"url", "boxed"}, 41, true}};
    const std::map<int, Lineage> lineages{
        {1, {{{1, "child"}, {9, "wrapper"}, {40, "divvy-keeper"}}}},
        {2, {{{2, "python"}, {8, "containerd-shim"}}}},
        {3, {{{3, "nvidia-cuda-mps"}}}},
        {4, {}},
        {5, {{{5, "game"}}}}};
    const std::vector<ProgramUse> programs{
        {1, 0.2, 0, {100}}, {2, 0.2, 0, {200}}, {3, 0.2}, {4, 0.2}, {5, 0.1, 0, {400}}};

    const CardUsers users = sort_users(programs, lineages, tasks, 50);

    EXPECT_EQ(std::pair(users.others.compute, users.others.program),
              std::pair(0.1, std::string{"game"}));
    EXPECT_THAT(users.task_memory, ElementsAre(testing::Pair(tasks[1].task, Bytes{200}),
                                               testing::Pair(tasks[0].task, Bytes{100})));
    EXPECT_EQ(sort_users(programs, lineages, {}, 40).others.program, "python");
}

TEST(CardSenses, OthersDoNotCountAsSeenWhereTheirProcessesAreHidden) {
    CardFacts facts{.settings = {.yields = true}};
    const auto sees_after = [&](const CardUse& use, const CardUsers& users) {
        CardSenses card;
        for (int sample = 0; sample < 6; ++sample) card = after_use(card, use, users, facts);
        return card.sees_others(facts.now);
    };
    EXPECT_TRUE(sees_after({}, {}));
    EXPECT_FALSE(sees_after({}, {.unseen_pid = 7}));
    EXPECT_FALSE(sees_after({.has_times = false}, {}));
    EXPECT_FALSE(sees_after({.has_all_users = false}, {}));
    EXPECT_TRUE(sees_after({.has_all_users = false}, {.has_stranger = true}));
}

TEST(CardSenses, APauseEndsWhenTheSamplesCease) {
    CardFacts facts{.settings = {.yields = true}};
    CardSenses card;
    for (int sample = 0; sample < 6; ++sample, facts.now += Seconds{1})
        card = after_use(card, {}, {.others = {1}}, facts);
    EXPECT_TRUE(card.for_plan(facts.settings, facts.now).shrinkage.limit.is_zero());
    EXPECT_EQ(card.for_plan(facts.settings, facts.now + Seconds{5}), GpuSenses{});
}

}  // namespace
}  // namespace divvy
