// Promises that hold through any history of sliders, turns and checkpoints.
#include <gmock/gmock.h>

#include <rapidcheck.h>

#include <cstdlib>
#include <functional>
#include <map>

#include "plan/explain.h"
#include "plan/slices.h"
#include "scenario.h"

namespace divvy {
namespace {

int from_to(int least, int most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

std::string any_project() {
    return {static_cast<char>('a' + from_to(0, 3))};
}

void move_the_sliders(Scenario& scene) {
    GpuRules& rules = scene.config.policy.all_gpus;
    rules = {.max_percent = percent(from_to(0, 100)),
             .reserve_units = from_to(0, 2),
             .sharing = *rc::gen::element(Sharing::automatic, Sharing::turns, Sharing::split),
             .lend = from_to(0, 1) == 1};
    rules.in_use_percent = percent(from_to(0, 100));
    scene.desktop.is_in_use = from_to(0, 3) == 0;
    for (int i = from_to(0, 3); i > 0; --i) scene.percent_for(any_project(), from_to(0, 60));
}

Scenario any_scenario() {
    Scenario scene;
    for (int i = from_to(1, 2); i > 0; --i) {
        scene.gpu(*rc::gen::element(1, 2, 3, 4, 7, 132),
                  *rc::gen::element(splittable, unsplittable));
    }
    for (int i = from_to(1, 5); i > 0; --i) {
        scene.gpu_tasks(any_project(), from_to(1, 5), *rc::gen::element(0.25, 0.33, 0.5, 1.0),
                        "app" + std::to_string(i));
    }
    move_the_sliders(scene);
    return scene.run();
}

void any_event(Scenario& scene) {
    switch (from_to(0, 5)) {
        case 0: move_the_sliders(scene); break;
        case 1: scene.pass(std::chrono::minutes{from_to(1, 90)}); break;
        case 2: scene.checkpoint(); break;
        case 3: scene.let_stopping_tasks_end(); break;
        case 4: scene.project(any_project()).suspended = from_to(0, 1) == 1; break;
        default:
            if (!scene.running().empty()) scene.finish(*rc::gen::elementOf(scene.running()));
    }
    scene.run();
}

// Checks a promise after each event of 300 seeded histories.
void always(const std::function<void(Scenario&)>& promise) {
    const auto history = [&] {
        Scenario scene = any_scenario();
        for (int event = 0; event < 15; ++event) {
            promise(scene);
            any_event(scene);
        }
    };
    // A seed in the environment comes first.
    setenv("RC_PARAMS", "seed=1 max_success=300", 0);
    EXPECT_TRUE(rc::check(history));
}

TEST(EveryPlan, PlacesEachTaskOrSaysWhyNot) {
    always([](Scenario& scene) {
        const Explainer explainer{scene.world()};
        for (const TaskExplanation& task : explainer.explanation().tasks)
            RC_ASSERT(!task.reason.empty());
    });
}

TEST(EveryPlan, KeepsWithinBoincsPart) {
    always([](Scenario& scene) {
        for (const Gpu& gpu : scene.gpus) {
            std::map<Lane, Share> lanes;
            for (const Placement& placement : scene.plan().placements) {
                const GpuSeat& seat = *placement.seat;
                if (seat.gpu_id != gpu.id) continue;
                lanes[seat.lane] = Share::ratio(seat.lane.units.count, gpu.units()) * seat.time;
            }
            Share total;
            for (const auto& lane : lanes) total += lane.second;
            RC_ASSERT(!scene.desktop.is_in_use ||
                      total <= *scene.config.policy.all_gpus.in_use_percent);
            RC_ASSERT(total <= boinc_part(gpu, scene.config.policy.settings_for(gpu)).share);
        }
    });
}

TEST(EveryPlan, SettlesNoTaskOnAReservedUnit) {
    always([](Scenario& scene) {
        for (const Placement& placement : scene.plan().placements) {
            const Gpu& gpu = *std::ranges::find(scene.gpus, placement.seat->gpu_id, &Gpu::id);
            if (placement.leaving || !*gpu.device.splits || gpu.units() == 1) continue;
            RC_ASSERT(placement.seat->lane.units.first >=
                      *scene.config.policy.all_gpus.reserve_units);
        }
    });
}

// Lanes whose units overlap are kept apart in time by the gate, but tasks of one lane are not.
TEST(EveryPlan, KeepsDifferentAppsInDifferentLanes) {
    always([](Scenario& scene) {
        std::map<std::pair<std::string, Lane>, std::string> apps;
        for (const divvy::Run& run : scene.runs) {
            const Project& project = *scene.state.project(run.placement.task.project_url);
            const std::string app =
                project.version_of(*project.task(run.placement.task.name))->app_name;
            const GpuSeat& seat = *run.placement.seat;
            RC_ASSERT(apps.try_emplace({seat.gpu_id, seat.lane}, app).first->second == app);
        }
    });
}

TEST(EveryPlan, IsStableOnceCarriedOut) {
    always([](Scenario& scene) {
        RC_ASSERT(reconcile(scene.plan(), scene.world()).empty());
        RC_ASSERT(scene.plan().valid_until > scene.now);
    });
}

TEST(EveryPlan, ComesToRestAfterCheckpoints) {
    always([](const Scenario& scene) {
        Scenario later = scene;
        later.checkpoint().checkpoint().checkpoint();
        for (const divvy::Run& run : later.runs) RC_ASSERT(!run.placement.leaving);
    });
}

}  // namespace
}  // namespace divvy
