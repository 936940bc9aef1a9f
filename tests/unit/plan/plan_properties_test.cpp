// Promises that hold through any history of settings, arrivals, turns and checkpoints.
#include <gmock/gmock.h>

#include <rapidcheck.h>

#include <map>

#include "histories.h"
#include "plan/explain.h"
#include "plan/gpu/slices.h"
#include "plan/limits/capacity.h"

namespace divvy {
namespace {

// A process that may be computing.
struct Busy {
    const Project& project;
    const Task& task;
    const AppVersion& version;
    const Placement& placement;

    std::string app() const { return project.url + version.app_name; }
    bool is_on(const Gpu& gpu) const {
        return placement.assignment && placement.assignment->is_on(gpu.id);
    }
};

std::vector<Busy> busy_in(const Scenario& scene) {
    std::vector<Busy> all;
    for (const auto& [placement, phase, is_confined] : scene.runs) {
        if (phase == RunPhase::suspended) continue;
        const Project& project = *scene.state.project(placement.task.project_url);
        const Task& task = *project.task(placement.task.name);
        all.push_back({project, task, *project.version_of(task), placement});
    }
    return all;
}

// What the processes take, counted without the planner's help.
struct Tally {
    explicit Tally(const Scenario& scene) {
        for (const Busy& each : busy_in(scene)) {
            ++tasks[each.project.url];
            ++tasks[each.app()];
            memory += each.task.demand.memory;
            if (!each.placement.assignment) {
                cpus += each.placement.cpu_count;
                continue;
            }
            feed.add(each.version.cpus, scene.state.host.topology);
            for (const std::string& card : each.placement.assignment->gpu_ids()) {
                usage[card + each.placement.assignment->lane.slice_owner] +=
                    std::min(each.version.gpu->count, Share::whole());
                gpu_memory[card] += each.version.gpu_memory;
                ++tasks[card + each.project.url];
                apps[card].insert(each.app());
            }
        }
    }

    std::map<std::string, int> tasks;    // by project, by app, and by card and project
    std::map<std::string, Share> usage;  // by card and slice
    std::map<std::string, Bytes> gpu_memory;
    std::map<std::string, std::set<std::string>> apps;
    Bytes memory;
    double cpus = 0;
    FeederCpus feed;
};

GpuSettings settings_of(const Scenario& scene, const Gpu& gpu) {
    return scene.config.policy.settings_for(gpu);
}

void check_limits(const Scenario& scene) {
    Tally tally{scene};
    RC_ASSERT(tally.cpus <= usable_cpus(scene.world()));
    RC_ASSERT(tally.memory <= memory_for_tasks(scene.world()));
    for (const auto& slice : tally.usage) RC_ASSERT(slice.second <= Share::whole());
    for (const Gpu& gpu : scene.gpus) RC_ASSERT(tally.gpu_memory[gpu.id] <= *gpu.device.memory);
    for (const Project& project : scene.state.projects) {
        RC_ASSERT(tally.tasks[project.url] <= project.app_config.max_concurrent.value_or(1000));
        for (const AppRule& rule : project.app_config.apps) {
            RC_ASSERT(tally.tasks[project.url + rule.name] <= *rule.max_concurrent);
        }
        for (const Gpu& gpu : scene.gpus) {
            RC_ASSERT(tally.tasks[gpu.id + project.url] <=
                      settings_of(scene, gpu).rule_for(project.url).max_tasks.value_or(1000));
        }
    }
}

bool may_use(const Scenario& scene, const Project& project, const AppVersion& version,
             const Gpu& gpu) {
    const auto excludes = [&](const GpuExclusion& each) {
        return each.work.url == project.url && each.device.number == gpu.number;
    };
    const bool needs_fp64 = scene.config.policy.needs_fp64.front().url == project.url;
    return std::ranges::none_of(scene.config.options.exclusions, excludes) &&
           (!needs_fp64 || *gpu.has_fp64()) && version.gpu_memory <= *gpu.device.memory;
}

bool has_room(const Scenario& scene, Tally& tally, const Project& project,
              const AppVersion& version, const GpuPlan& card) {
    const Gpu& gpu = *gpu_with_id(scene.gpus, card.gpu_id);
    const ProjectRule rule = settings_of(scene, gpu).rule_for(project.url);
    const auto slice = std::ranges::find_if(card.slices, [&](const Slice& each) {
        return !each.share.is_zero() && (each.owner.empty() || each.owner == project.url);
    });
    if (slice == card.slices.end() || rule.percent == Share{} ||
        !may_use(scene, project, version, gpu))
        return false;
    const auto is_other_app = [&](const std::string& app) {
        return app.starts_with(slice->owner) && app != project.url + version.app_name;
    };
    return (card.sharing == Sharing::mixed ||
            std::ranges::none_of(tally.apps[gpu.id], is_other_app)) &&
           (version.gpu->count <= Share::whole() || card.sharing != Sharing::split) &&
           tally.usage[gpu.id + slice->owner] + std::min(version.gpu->count, Share::whole()) <=
               Share::whole() &&
           tally.gpu_memory[gpu.id] + version.gpu_memory <= *gpu.device.memory &&
           tally.tasks[gpu.id + project.url] < rule.max_tasks.value_or(1000);
}

bool could_start(const Scenario& scene, const Plan& plan, const Project& project,
                 const Task& task) {
    Tally tally{scene};
    const AppVersion& version = *project.version_of(task);
    const AppRule* const rule = project.app_config.rule_for(version.app_name);
    if (project.suspended || tally.tasks[project.url] == project.app_config.max_concurrent ||
        (rule != nullptr && tally.tasks[project.url + rule->name] == rule->max_concurrent) ||
        tally.memory + task.demand.memory > memory_for_tasks(scene.world())) {
        return false;
    }
    if (!version.gpu) return tally.cpus + version.cpus <= cpus_left_by(tally.feed, scene.world());
    const auto cards = std::ranges::count_if(plan.gpus, [&](const GpuPlan& card) {
        const bool stays_elsewhere = task.progress() != nullptr &&
                                     std::ranges::count(task.progress()->gpu_ids, card.gpu_id) == 0;
        return !stays_elsewhere && has_room(scene, tally, project, version, card);
    });
    return static_cast<double>(cards) >= version.gpu->count.fraction();
}

TEST(EveryPlan, PlacesEachTaskOrSaysWhyNot) {
    always(Limits::changing, [](Scenario& scene) {
        const Plan plan = scene.plan();
        for (const TaskExplanation& task : scene.explanation().tasks) {
            const TaskId id{task.project_url, task.name};
            RC_ASSERT(std::ranges::count(plan.placements, id, &Placement::task) ==
                      (task.state == "running" ? 1 : 0));
            RC_ASSERT(scene.state.task(id)->has_work_left() == (task.state != "done"));
            RC_ASSERT(!task.code.empty() && !task.reason.empty());
        }
    });
}

TEST(EveryPlan, SaysOfEachProjectAndResourceWhyItIsOrIsNotAsked) {
    always(Limits::changing, [](Scenario& scene) {
        for (const ProjectExplanation& project : scene.explanation().projects) {
            RC_ASSERT(project.resources.size() == 2U);
            for (const FetchExplanation& fetch : project.resources) {
                RC_ASSERT(!fetch.reason.empty() && !fetch.reason.ends_with(' '));
                RC_ASSERT(fetch.is_asked == (fetch.duration > Seconds{0}));
                RC_ASSERT(fetch.duration < std::chrono::days{30});
            }
        }
    });
}

TEST(EveryPlan, OvercommitsNothingAtAnyInstant) {
    always(Limits::fixed, check_limits);
}

TEST(EveryPlan, MeetsChangedLimitsAfterCheckpoints) {
    always(Limits::changing, [](const Scenario& scene) {
        const Scenario later = at_rest(scene);
        check_limits(later);
        const Tally tally{later};
        RC_ASSERT(tally.cpus <= cpus_left_by(tally.feed, later.world()));
        for (const Busy& each : busy_in(later)) {
            RC_ASSERT(!each.placement.leaving);
            for (const Gpu& gpu : later.gpus)
                RC_ASSERT(!each.is_on(gpu) || may_use(later, each.project, each.version, gpu));
        }
    });
}

// A task may pass up a slow card for a fast one that will let it meet its deadline.
TEST(EveryPlan, LeavesNothingIdleThatATaskCouldUse) {
    always(Limits::changing, [](const Scenario& scene) {
        const Scenario later = at_rest(scene);
        const Plan plan = later.plan();
        for (const TaskExplanation& task : later.explanation().tasks) {
            if (task.state != "waiting" || task.code == "gpu_too_slow") continue;
            const Project& project = *later.state.project(task.project_url);
            RC_LOG() << task.name << ": " << task.reason << '\n';
            RC_ASSERT(!could_start(later, plan, project, *project.task(task.name)));
        }
    });
}

TEST(EveryPlan, KeepsWithinBoincsPart) {
    always(Limits::changing, [](Scenario& scene) {
        const Plan plan = scene.plan();
        for (const Gpu& gpu : scene.gpus) {
            std::map<Lane, Share> lanes;
            for (const Placement& placement : plan.placements) {
                if (!placement.assignment || placement.assignment->gpu_id != gpu.id) continue;
                const GpuAssignment& assignment = *placement.assignment;
                lanes[assignment.lane] =
                    Share::ratio(assignment.lane.units.count, gpu.units()) * assignment.time;
            }
            Share total;
            for (const auto& lane : lanes) total += lane.second;
            RC_ASSERT(!scene.desktop.is_in_use || total <= settings_of(scene, gpu).in_use_percent);
            GpuSettings settings = settings_of(scene, gpu);
            const bool is_idle = scene.desktop.sees_all_input && !scene.desktop.is_in_use;
            if (is_idle && settings.reserve_is_default && !*gpu.device.splits)
                settings.reserve_units = 0;
            RC_ASSERT(total <= boinc_part(gpu, settings).share);
        }
    });
}

void check_percentages(const Scenario& scene, const Plan& plan, const GpuPlan& card) {
    const Gpu& gpu = *gpu_with_id(scene.gpus, card.gpu_id);
    const GpuSettings settings = settings_of(scene, gpu);
    std::map<std::string, Share> given;
    for (const Placement& each : plan.placements) {
        if (!each.assignment || each.assignment->gpu_id != gpu.id) continue;
        given[each.task.project_url] =
            Share::ratio(each.assignment->lane.units.count, gpu.units()) * each.assignment->time;
    }
    const Share rounding = percent(0.01);
    Share total;
    bool wants_more = false;
    for (const auto& [url, share] : given) {
        const std::optional<Share> asked = settings.rule_for(url).percent;
        if (asked && !settings.lend) RC_ASSERT(share <= *asked);
        wants_more = wants_more || !asked || share + rounding < *asked;
        total += share;
    }
    RC_ASSERT(!wants_more || total + rounding >= card.boinc_part.share);
}

// A project gets less than its percentage only if the GPU is full, and one without a percentage
// fills it.
TEST(EveryPlan, CapsEachPercentageAndLeavesNoPartIdleThatARunningProjectMayHave) {
    always(Limits::changing, [](const Scenario& scene) {
        const Scenario later = at_rest(scene);
        const Plan plan = later.plan();
        for (const GpuPlan& card : plan.gpus) {
            if (card.sharing == Sharing::split) check_percentages(later, plan, card);
        }
    });
}

// A task with several cards is limited by a suspend cycle, not by units.
TEST(EveryPlan, SettlesNoTaskOnAReservedUnit) {
    always(Limits::changing, [](Scenario& scene) {
        for (const Placement& placement : scene.plan().placements) {
            if (!placement.assignment || placement.leaving ||
                !placement.assignment->other_gpu_ids.empty())
                continue;
            const Gpu& gpu = *gpu_with_id(scene.gpus, placement.assignment->gpu_id);
            if (!*gpu.device.splits || gpu.units() == 1) continue;
            RC_ASSERT(placement.assignment->lane.units.first >=
                      settings_of(scene, gpu).reserve_units);
        }
    });
}

// Lanes whose units overlap are kept apart in time by the gate, but tasks of one lane are not.
TEST(EveryPlan, KeepsDifferentAppsInDifferentLanes) {
    always(Limits::changing, [](Scenario& scene) {
        if (scene.config.policy.settings_for({}).sharing == Sharing::mixed) return;
        std::map<std::pair<std::string, Lane>, std::string> apps;
        for (const Placement& placement : scene.plan().placements) {
            if (!placement.assignment) continue;
            const Project& project = *scene.state.project(placement.task.project_url);
            const std::string app =
                project.url + project.version_of(*project.task(placement.task.name))->app_name;
            RC_ASSERT(
                apps.try_emplace({placement.assignment->gpu_id, placement.assignment->lane}, app)
                    .first->second == app);
        }
    });
}

TEST(EveryPlan, HasOneAppAtATimeOnACardThatGoesByTurns) {
    always(Limits::fixed, [](Scenario& scene) {
        Tally tally{scene};
        for (const GpuPlan& card : scene.plan().gpus) {
            RC_ASSERT(card.sharing != Sharing::turns || tally.apps[card.gpu_id].size() <= 1U);
        }
    });
}

TEST(EveryPlan, KeepsAStartedTaskOnItsCards) {
    always(Limits::fixed, [](const Scenario& scene) {
        Scenario later = scene;
        for (const Busy& each : busy_in(later.pass(std::chrono::hours{2}).checkpoint())) {
            const Progress* const before =
                scene.state.project(each.project.url)->task(each.task.name)->progress();
            if (before != nullptr) RC_ASSERT(before->gpu_ids == each.task.progress()->gpu_ids);
        }
    });
}

TEST(EveryPlan, PinsTwoTasksToOneCoreOnlyIfNoCoreIsFree) {
    always(Limits::changing, [](Scenario& scene) {
        if (!scene.config.policy.pin_cpus) return;
        const Plan plan = scene.plan();
        std::set<std::ptrdiff_t> counts;
        for (const Core& core : scene.state.host.topology.cores) {
            counts.insert(std::ranges::count_if(plan.placements, [&](const Placement& each) {
                return std::ranges::find_first_of(each.cpus, core.threads) != each.cpus.end();
            }));
        }
        RC_ASSERT(*counts.begin() > 0 || *counts.rbegin() <= 1);
        for (const Placement& each : plan.placements) RC_ASSERT(!each.cpus.empty());
    });
}

TEST(EveryPlan, IsUnchangedWhileTheStateIs) {
    always(Limits::changing, [](Scenario& scene) {
        const Plan plan = scene.plan();
        RC_ASSERT(plan.placements == Scenario{scene}.plan().placements);
        RC_ASSERT(plan.valid_until > scene.now);
    });
}

TEST(EveryPlan, ComesToRest) {
    always(Limits::changing, [](const Scenario& scene) {
        Scenario later = at_rest(scene);
        RC_ASSERT(reconcile(later.plan(), later.world()).empty());
        const std::vector<std::string> before = later.running();
        RC_LOG() << "At last: " << picture_of(later.pass(Seconds{2}).checkpoint());
        RC_ASSERT(later.running() == before);
    });
}

}  // namespace
}  // namespace divvy
