// Finding how many tasks should share a card, on apps that are a table of gains.
#include <gmock/gmock.h>

#include <random>

#include "scenario.h"
#include "state/gpu/crowds.h"
#include "state/gpu/tuner.h"

namespace divvy {
namespace {

using testing::HasSubstr;

// By the number of tasks, from one: how busy the card is, and the work beside that of one task.
struct TableApp {
    std::vector<double> fills;
    std::vector<double> gains;

    double fill(int count) const {
        return fills.at(std::min<std::size_t>(count, fills.size()) - 1);
    }
    double gain(int count) const {
        return gains.at(std::min<std::size_t>(count, gains.size()) - 1);
    }

    Tally tally(int count, double size, double share = 1) const {
        const Seconds ran{600 * size * count / gain(count) / share};
        return {.ran = ran,
                .share = ran * share,
                .beside = ran * (count - 1),
                .batch = ran * count,
                .busy = ran * share * fill(count) / count,
                .batch_busy = ran * share * fill(count)};
    }
};

const TableApp launch_heavy{{0.4, 0.7, 0.88, 0.96}, {1, 1.6, 1.9, 1.97, 1.95}};

// Each change of the count spoils as many tasks as were under way. Gives the count after 40 tasks,
// and the work of all of them beside that of one at a time.
std::pair<int, double> tune(const TableApp& app, int seed, double spread) {
    std::mt19937 random(seed);
    std::normal_distribution size{1.0, spread};
    Tuning tuning;
    double time = 0;
    for (int task = 0, count = 1, spoilt = 0; task < 40; ++task) {
        time += 1 / app.gain(count);
        if (spoilt-- <= 0) add_success(tuning, app.tally(count, std::max(0.3, size(random))), 1e13);
        const int next = tuned_count(tuning).next;
        if (next != count) spoilt = std::min(count, next) - 1;
        count = next;
    }
    return {tuned_count(tuning).proved, 40 / time};
}

TEST(Tuner, ComesWithinSixPercentOfTheBestCountAndNeverFallsFarBelowOne) {
    const std::map<std::string, TableApp> apps{
        {"launch-heavy", launch_heavy},
        {"mostly idle", {{0.2, 0.39, 0.57, 0.73, 0.86, 0.95}, {1, 1.95, 2.8, 3.5, 4, 4.15}}},
        {"long kernels", {{0.97, 1}, {1, 1.01}}},
        {"long kernels with gaps", {{0.74, 1}, {1, 1.13, 1.1}}},
        {"bound by memory", {{0.7, 0.98}, {1, 0.9, 0.8}}}};
    for (const auto& [name, app] : apps) {
        // The first is the standard deviation of tasks that differ by up to 20% either way.
        for (const double spread : {0.115, 0.2}) {
            int hits = 0;
            double mean = 0;
            for (int seed = 0; seed < 200; ++seed) {
                const auto [count, over_all] = tune(app, seed, spread);
                hits += app.gain(count) >= 0.94 * std::ranges::max(app.gains) ? 1 : 0;
                mean += over_all / 200;
            }
            std::cout << name << ", tasks that differ by " << spread << ": " << hits / 2
                      << "% within 6%, " << mean << " of one at a time\n";
            EXPECT_GE(hits, spread < 0.2 ? 180 : 170) << name << ", " << spread;
            EXPECT_GE(mean, 0.97) << name << ", " << spread;
        }
    }
}

struct TunedScene : Scenario {
    explicit TunedScene(const std::string& xml = "<gpu_usage>auto</gpu_usage>") {
        gpu(4, unsplittable).policy(xml).gpu_tasks("poem", 8);
    }
    TunerNews succeed(int times, int count, double share = 1, bool is_tuned = true) {
        TunerNews all;
        for (int time = 0; time < times; ++time) {
            const TunerNews news =
                learn_count(project("poem"), task("poem_7"), launch_heavy.tally(count, 1, share),
                            gpus[0], is_tuned);
            all = {all.finding + news.finding, all.advice + news.advice};
        }
        return all;
    }
    std::size_t count() { return run().let_stopping_tasks_end().running().size(); }
};

TEST(Tuner, BeginsWithOneAndTriesOneMoreWhileTheCardIdles) {
    TunedScene scene;
    EXPECT_EQ(scene.count(), 1U);
    scene.succeed(3, 1);
    EXPECT_EQ(scene.count(), 2U);
    EXPECT_THAT(scene.explanation("poem_0").tasks[0].reason, HasSubstr("is measuring 2 tasks"));
    EXPECT_THAT(scene.succeed(3, 2).finding,
                HasSubstr("2 tasks of poem at once have finished 60%"));
    EXPECT_EQ(scene.count(), 3U);
}

TEST(Tuner, KeepsWithinTheLimitOnTasksAndAProjectsOwnUsage) {
    for (const auto& [rule, count] :
         {std::pair{"<max_tasks>1</max_tasks>", 1U}, {"<gpu_usage>0.25</gpu_usage>", 4U}}) {
        TunedScene scene{"<gpu_usage>auto</gpu_usage><project><url>" + Scenario::url("poem") +
                         "</url>" + rule + "</project>"};
        scene.succeed(3, 1);
        EXPECT_EQ(scene.count(), count);
    }
}

TEST(Tuner, BeginsAfreshForANewVersionDriverOrShareAndStopsNoTaskForThat) {
    const std::vector<std::function<void(TunedScene&)>> changes{
        [](TunedScene& scene) {
            --scene.project("poem").version_stats[0].tunings["card0"].version_num;
        },
        [](TunedScene& scene) { scene.gpus[0].device.driver_version = "newer"; },
        [](TunedScene& scene) { scene.succeed(1, 2, 0.5); }};
    for (const auto& change : changes) {
        TunedScene scene;
        scene.succeed(3, 1);
        EXPECT_EQ(scene.count(), 2U);
        change(scene);
        EXPECT_EQ(scene.run().checkpoint().running().size(), 2U);
        scene.finish("poem_0");
        EXPECT_EQ(scene.count(), 1U);
    }
}

TEST(Tuner, TriesNothingWhileADeadlineIsAtRisk) {
    TunedScene scene;
    scene.succeed(3, 1);
    scene.task("poem_5").deadline = scene.now + 1.5 * scene.time_left("poem_5");
    EXPECT_EQ(scene.count(), 1U);
}

bool is_tried_again_after_failing(TunedScene& scene, const std::string& name) {
    scene.send(name, task_event::Exited{.facts = {.exit_code = 2}, .gpu = scene.gpus.data()});
    std::erase_if(scene.runs, [&](const Run& run) { return run.placement.task.name == name; });
    return scene.task(name).is<task_state::Ready>();
}

TEST(Tuner, ATaskThatFailsOnTrialIsTriedAloneAndBarsThatCountOnlyIfItThenSucceeds) {
    TunedScene scene;
    scene.succeed(3, 1);
    scene.run();
    EXPECT_TRUE(is_tried_again_after_failing(scene, "poem_1"));
    EXPECT_EQ(scene.count(), 1U);
    scene.finish("poem_0");
    EXPECT_THAT(scene.run().running(), testing::ElementsAre("poem_1"));

    TunedScene broken = scene;
    EXPECT_FALSE(is_tried_again_after_failing(broken, "poem_1"));
    broken.send("poem_1", task_event::GpuChecked{TaskFailure{2, "it fails alone too"}});
    EXPECT_EQ(broken.count(), 2U);

    settle_doubts(scene.state, {Scenario::url("poem"), "poem_1"}, true);
    scene.finish("poem_1");
    EXPECT_EQ(scene.count(), 1U);
}

TEST(Tuner, ACrowdIsThinnedOutForAnotherProjectsTaskToo) {
    TunedScene scene{"<sharing>split</sharing><project><url>" + Scenario::url("poem") +
                     "</url><gpu_usage>auto</gpu_usage></project>"};
    scene.gpu_tasks("seti", 1);
    scene.succeed(3, 1);
    EXPECT_EQ(scene.count(), 3U);
    EXPECT_TRUE(is_tried_again_after_failing(scene, "seti_0"));
    scene.finish("poem_0");
    EXPECT_THAT(scene.pass(Seconds{5}).run().running(), testing::ElementsAre("poem_1", "seti_0"));
    settle_doubts(scene.state, {Scenario::url("seti"), "seti_0"}, true);
    scene.finish("seti_0");
    EXPECT_EQ(scene.count(), 1U);
}

TEST(Tuner, WorkunitsThatFailAnywhereSoonCeaseToThinOutAProvedCrowd) {
    TunedScene scene;
    scene.succeed(3, 1);
    scene.succeed(10, 2);
    record_for(scene.project("poem").version_stats[0].tunings["card0"], 3) = {0, 3,  {}, 0,
                                                                              0, 10, 0,  2};
    EXPECT_EQ(scene.count(), 3U);
    EXPECT_FALSE(is_tried_again_after_failing(scene, "poem_1"));
}

TEST(Tuner, WithoutTheSettingItChangesNothingAndAdvisesOnce) {
    TunedScene scene{""};
    EXPECT_EQ(scene.succeed(2, 1, 1, false).advice, "");
    EXPECT_THAT(scene.succeed(1, 1, 1, false).advice, HasSubstr("idle for 60% of their time"));
    EXPECT_EQ(scene.succeed(20, 1, 1, false).advice, "");
    EXPECT_EQ(scene.count(), 1U);
}

}  // namespace
}  // namespace divvy
