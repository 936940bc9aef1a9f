#include "histories.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "model/base/text.h"
#include "plan/limits/capacity.h"

namespace divvy {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

int from_to(int least, int most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

bool one_in(int count) {
    return from_to(1, count) == count;
}

std::string any_project() {
    return {static_cast<char>('a' + from_to(0, 3))};
}

void move_the_sliders(Scenario& scene) {
    GpuRules& rules = scene.config.policy.all_gpus;
    const auto set = [&](std::string_view name, int number) {
        rules.set(name, policy_option(name).type.value_for(number));
    };
    rules = {};
    set("max_percent", one_in(2) ? from_to(0, 100) : 100);
    set("reserve_compute_units", from_to(auto_number, 2));
    rules.set("sharing", std::string{*rc::gen::elementOf(sharing_names)});
    rules.set("lend", one_in(2));
    set("in_use_percent", from_to(0, 100));
    scene.desktop.is_in_use = one_in(4);
    scene.desktop.sees_all_input = one_in(2);
    for (int i = one_in(2) ? from_to(1, 3) : 0; i > 0; --i)
        scene.percent_for(any_project(), from_to(0, 60));
    if (one_in(4))
        rules.projects.push_back(
            {scene.project(any_project()).url,
             {{&policy_option("max_tasks", OptionScope::project), 1.0 * from_to(1, 2)}}});
}

void set_the_limits(Scenario& scene) {
    scene.preferences.cpu_limit = {percent(*rc::gen::element(100, 100, 75, 50))};
    scene.config.policy.pin_cpus = one_in(3);
    scene.config.policy.needs_fp64 = {{Scenario::url(any_project())}};
    scene.config.options.exclusions.clear();
    if (one_in(3))
        scene.config.options.exclusions = {
            {{Scenario::url(any_project())}, {.number = from_to(0, 2)}}};
    for (Project& project : scene.state.projects) {
        project.resource_share = *rc::gen::element(0, 1, 100, 100, 300);
        project.app_config = {};
        if (one_in(6)) project.app_config.max_concurrent = from_to(1, 4);
        for (const App& app : project.apps) {
            if (one_in(6)) project.app_config.apps.push_back({app.name, from_to(1, 3)});
        }
    }
}

void add_an_app(Scenario& scene) {
    const std::string owner = any_project();
    const std::string name = "app" + std::to_string(scene.project(owner).apps.size());
    const int count = from_to(1, 6);
    if (one_in(3)) {
        scene.cpu_tasks(owner, count, *rc::gen::element(0.5, 1.0, 1.0, 2.0, 4.0), name);
    } else {
        scene.gpu_tasks(owner, count, *rc::gen::element(0.25, 0.33, 0.33, 0.5, 1.0, 1.0, 2.0),
                        name);
        scene.project(owner).versions.back().cpus = *rc::gen::element(0.05, 0.5, 1.0);
        scene.project(owner).versions.back().gpu_memory = gibibytes(from_to(0, 3));
    }
    const Bytes memory = gibibytes(*rc::gen::element(0, 0, 1, 3));
    const Seconds allowed = hours{*rc::gen::element(2, 6, 24, 1000, 1000)};
    for (Task& task : std::span{scene.project(owner).tasks}.last(count)) {
        task.demand.memory = memory;
        task.deadline = scene.now + allowed;
    }
}

Scenario any_scenario() {
    Scenario scene = Scenario{}.cores(from_to(1, 6), from_to(1, 2));
    scene.state.host.memory = gibibytes(*rc::gen::element(8, 64));
    for (int i = from_to(1, 3); i > 0; --i) {
        scene.gpu(*rc::gen::element(1, 2, 3, 4, 7, 132),
                  *rc::gen::element(splittable, unsplittable));
        Device& card = scene.gpus.back().device;
        card.memory = gibibytes(*rc::gen::element(2, 8, 24));
        card.stated_flops = *rc::gen::element(1e12, 1e12, 4e12);
        if (one_in(4)) card.double_fp_config = 0;
    }
    for (int i = from_to(1, 6); i > 0; --i) add_an_app(scene);
    move_the_sliders(scene);
    set_the_limits(scene);
    return scene.run();
}

void any_event(Scenario& scene, Limits limits) {
    switch (from_to(0, limits == Limits::fixed ? 6 : 8)) {
        case 0: scene.pass(minutes{from_to(1, 90)}); break;
        case 1: scene.checkpoint(); break;
        case 2: scene.let_stopping_tasks_end(); break;
        case 3: scene.project(any_project()).suspended = one_in(2); break;
        case 4: add_an_app(scene); break;
        case 7: move_the_sliders(scene); break;
        case 8: set_the_limits(scene); break;
        default:
            if (!scene.running().empty()) scene.finish(*rc::gen::elementOf(scene.running()));
    }
    scene.run();
}

std::string picture_of(const Scenario& scene, const Project& project, const Task& task) {
    const AppVersion& version = *project.version_of(task);
    std::string text =
        fmt::format("    {} of {}, {} GPUs, {} CPUs, {} MiB, due in {:.1f} h: {}", task.name,
                    version.app_name, version.gpu ? version.gpu->count.fraction() : 0, version.cpus,
                    task.demand.memory.mebibytes(), (task.deadline - scene.now) / hours{1},
                    scene.reason_for(task.name));
    for (const auto& [placement, phase, is_confined] : scene.runs) {
        if (placement.task != project.id_of(task)) continue;
        text += fmt::format(
            " [phase {} on {}, pressure {}, since {:.0f} s{}{}]", static_cast<int>(phase),
            placement.assignment ? join(placement.assignment->gpu_ids(), "+")
                                 : fmt::format("{} CPUs", placement.cpu_count),
            static_cast<int>(placement.pressure), (placement.since - Scenario{}.now).count(),
            placement.leaving ? ", leaving" : "", placement.is_filler ? ", filling in" : "");
    }
    return text + '\n';
}

}  // namespace

std::string picture_of(const Scenario& scene) {
    std::string text = fmt::format("At {:.0f} s, with {} CPUs{} and {} MiB:\n",
                                   (scene.now - Scenario{}.now).count(), usable_cpus(scene.world()),
                                   scene.config.policy.pin_cpus ? ", pinned," : "",
                                   memory_for_tasks(scene.world()).mebibytes());
    for (const GpuPlan& card : scene.plan().gpus) {
        text += fmt::format("  {}: {}", card.gpu_id, name_of(card.sharing));
        for (const Slice& slice : card.slices)
            text += fmt::format(", {}% {}", slice.share.percent(), slice.owner);
        text += '\n';
    }
    for (const Project& project : scene.state.projects) {
        text += fmt::format("  {}: share {}, work {:.3g}, at most {}\n", project.name,
                            project.resource_share, project.rec,
                            project.app_config.max_concurrent.value_or(0));
        for (const Task& task : project.tasks) {
            if (task.has_work_left()) text += picture_of(scene, project, task);
        }
    }
    return text;
}

void always(Limits limits, const std::function<void(Scenario&)>& promise) {
    const auto history = [&] {
        Scenario scene = any_scenario();
        for (int event = 0; event < 15; ++event) {
            RC_LOG() << picture_of(scene);
            promise(scene);
            any_event(scene, limits);
        }
    };
    // A seed in the environment comes first.
    setenv("RC_PARAMS", "seed=1 max_success=300", 0);
    EXPECT_TRUE(rc::check(history));
}

Scenario at_rest(Scenario scene) {
    for (int round = 0; round < 3; ++round)
        RC_LOG() << "At rest: " << picture_of(scene.checkpoint().pass(Seconds{2}));
    return scene;
}

}  // namespace divvy
