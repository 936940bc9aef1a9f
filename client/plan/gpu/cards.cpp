#include "plan/gpu/cards.h"

#include <algorithm>
#include <cmath>

#include "model/base/text.h"
#include "plan/gpu/project_slices.h"
#include "plan/gpu/slices.h"
#include "plan/limits/suspend_reasons.h"
#include "state/gpu/crowds.h"
#include "state/gpu/fp64.h"
#include "state/gpu/hangs.h"
#include "state/gpu/tuner.h"
#include "state/rules/estimates.h"
#include "state/video_memory.h"

namespace divvy {
namespace {

// The gate's control page has room for no more processes.
constexpr int most_tasks_in_slice = 64;
constexpr Bytes least_guess{512 << 20};

struct Needs {
    const Project& project;
    const AppVersion& version;
    Share gpus;
    bool fp64;
    StatedNeeds stated;

    bool counts_units() const { return stated.least_units > 0 || stated.units_used > 0; }
};

// A plan class is free text, but by custom it names the API, and stock BOINC goes by that too.
std::optional<Wait> lack_of_api(const AppVersion& version, const Gpu& gpu) {
    if (gpu.is_declared() || gpu.is_posing) return std::nullopt;
    const std::string& plan_class =
        version.job.is_stated() ? version.job.plan_class : version.plan_class;
    if (contains(plan_class, "opencl")) {
        if (!gpu.device.has_opencl()) return wait::NeedsApi{gpu.label(), "OpenCL"};
    } else if (plan_class.starts_with("cuda") && !gpu.device.cuda_index) {
        return wait::NeedsApi{gpu.label(), "CUDA"};
    }
    return std::nullopt;
}

bool has_share(const Card& card, const ProjectRule& rule) {
    if (card.part.is_zero() || rule.percent == Share{}) return false;
    return rule.percent || !card.is_split() || card.taken < card.part;
}

bool runs_on(const Gpu& gpu, const Project& project, std::span<const Run> runs) {
    return std::ranges::any_of(runs, [&](const Run& run) {
        return run.phase != RunPhase::stopping && run.placement.assignment &&
               run.placement.assignment->is_on(gpu.id) &&
               run.placement.task.project_url == project.url;
    });
}

std::optional<Wait> obstacle(const Needs& needs, const Card& card, const ProjectRule& rule,
                             std::optional<int> units, const Options& options) {
    const Gpu& gpu = *card.gpu;
    for (const GpuExclusion& exclusion : options.exclusions) {
        if (exclusion.device.matches(gpu) &&
            exclusion.work.matches(needs.project.url, needs.version.app_name)) {
            return wait::Excluded{gpu.label()};
        }
    }
    if (needs.fp64 && gpu.has_fp64() == false) return wait::NeedsDoublePrecision{gpu.label()};
    const Bytes memory = std::max(needs.version.gpu_memory, needs.stated.least_memory);
    if (gpu.device.memory && memory > *gpu.device.memory) {
        return wait::TooLittleMemory{gpu.label(), memory};
    }
    if (!has_share(card, rule)) {
        return wait::NoShare{gpu.label(), card.part.is_zero() ? card.schedule.lowered_because : ""};
    }
    if (units && *units < needs.stated.least_units) {
        return wait::TooFewUnits{gpu.label(), needs.stated.least_units, *units};
    }
    if (needs.gpus > Share::whole() && card.is_split()) return wait::GpuIsSplit{gpu.label()};
    return lack_of_api(needs.version, gpu);
}

void apply_senses(Fit& fit, const Card& card) {
    if (card.senses.is_awaited) fit.pause = wait::AwaitsSensors{card.gpu->label()};
    if (card.is_paused())
        fit.pause = wait::NoShare{card.gpu->label(), card.senses.shrinkage.reason};
}

// An app that is new to a card is tried beside others only if a third of the memory is left, and
// alone once it has failed so.
void expect_video_memory(Fit& fit, const Needs& needs, const Card& card,
                         const AppVersionStats* stats) {
    std::optional<Bytes> expected = measured_video_memory(needs.version, stats, card.gpu->id);
    fit.is_unmeasured = card.senses.memory && !expected;
    if (fit.is_unmeasured) {
        const bool goes_alone = stats != nullptr && stats->to_measure_alone.contains(card.gpu->id);
        expected = card.senses.memory->for_tasks.times(goes_alone ? 1 : 0.33);
    }
    fit.memory = std::max(needs.version.gpu_memory, expected.value_or(Bytes{}));
    if (fit.is_unmeasured) fit.memory = std::max(fit.memory, least_guess);
}

void apply_hangs(Fit& fit, const Needs& needs, const Gpu& gpu, const World& world) {
    if (world.state.recovering_gpus.contains(gpu.id)) fit.pause = wait::GpuRecovering{gpu.label()};
    if (world.state.hangs.empty()) return;
    const HangRecord record =
        hangs_of(world.state, needs.project.url, needs.version.app_name, gpu.id, world.now);
    if (world.now >= next_try(record)) return;
    fit.changes_at = next_try(record);
    if (is_quarantined(record)) {
        fit.obstacle = wait::Quarantined{gpu.label()};
    } else {
        fit.pause = wait::AfterHang{gpu.label()};
    }
}

// A server's GPU usage refers to a whole card, so a narrower slice holds fewer tasks. A usage that
// the user has set applies as it is.
Share usage_on(const Needs& needs, const ProjectRule& rule, std::optional<int> units) {
    if (needs.gpus > Share::whole()) return Share::whole();
    if (rule.gpu_usage) return Share::from_fraction(*rule.gpu_usage);
    const int used = needs.stated.units_used;
    if (!units || used <= 0 || needs.gpus != needs.version.gpu->count) return needs.gpus;
    return std::max(needs.gpus, Share::ratio(1, std::max(1, *units / used)));
}

void size_batch(Fit& fit, Share usage, const Card& card, const ProjectRule& rule) {
    fit.usage = std::max(usage, Share::ratio(1, most_tasks_in_slice));
    fit.full_batch = static_cast<int>(Share::scale / fit.usage.millionths());
    fit.batch = std::min(fit.full_batch, rule.max_tasks.value_or(fit.full_batch));
    const std::optional<Bytes> memory = card.memory_for_tasks();
    if (memory && fit.memory > Bytes{} && !fit.is_unmeasured) {
        fit.batch = static_cast<int>(
            std::clamp<std::int64_t>(memory->count / fit.memory.count, 1, fit.batch));
    }
}

int tuned_tasks_running(const Needs& needs, const Gpu& gpu, std::span<const Run> runs) {
    return static_cast<int>(std::ranges::count_if(runs, [&](const Run& run) {
        const auto& [url, name] = run.placement.task;
        const std::optional<GpuAssignment>& assignment = run.placement.assignment;
        if (run.phase == RunPhase::stopping || !assignment || assignment->tuned_count == 0 ||
            assignment->gpu_id != gpu.id || url != needs.project.url)
            return false;
        const Task* const task = needs.project.task(name);
        const AppVersion* const version =
            task == nullptr ? nullptr : needs.project.version_of(*task);
        return version != nullptr && version->app_name == needs.version.app_name;
    }));
}

// A lower count comes about as tasks end, so that none loses work for it. Until tasks have finished
// at a higher one, that is expected to gain nothing.
void tune_batch(Fit& fit, const Needs& needs, const Card& card, const ProjectRule& rule,
                const World& world) {
    const Tuning blank;
    const Tuning* const known =
        tuning_of(needs.project.stats_of(needs.version), needs.version, *card.gpu);
    const Tuning& tuning = known == nullptr ? blank : *known;
    size_batch(fit, Share::ratio(1, is_in_doubt(tuning, world.state) ? 1 : most_tuned_tasks), card,
               rule);
    const TunedCount count = tuned_count(tuning, fit.batch);
    fit.tuned_count = card.leeway == Leeway::ample ? count.next : count.proved;
    if (card.leeway != Leeway::none)
        fit.tuned_count =
            std::max(fit.tuned_count, tuned_tasks_running(needs, *card.gpu, world.runs));
    fit.is_on_trial = fit.tuned_count > count.proved;
    fit.is_count_settled = count.is_settled && !fit.is_on_trial;
    size_batch(fit, Share::ratio(1, fit.tuned_count), card, rule);
    fit.speed *= std::min(1.0, std::max(tuning.timed_count, 1.0) / fit.tuned_count);
}

// Cards within a fifth of each other count as alike, as measured rates vary.
void grade(std::vector<Fit>& fits) {
    double best = 0;
    for (const Fit& fit : fits) {
        if (fit.is_usable()) best = std::max(best, fit.speed);
    }
    for (Fit& fit : fits) {
        if (fit.is_usable() && fit.speed < best) {
            fit.grade = static_cast<int>(std::log(best / fit.speed) / std::log(1.2));
        }
    }
}

}  // namespace

std::vector<Card> cards_of(const World& world) {
    std::vector<Card> cards;
    for (const Gpu& gpu : world.gpus) {
        if (!gpu.is_used()) continue;
        Card& card = cards.emplace_back(Card{&gpu, world.settings_of(gpu)});
        if (card.settings.in_use_percent == Share::whole() && gpus_yield_to_user(world)) {
            card.settings.in_use_percent = {};
        }
        card.part = boinc_part(gpu, card.settings).share;
        card.schedule = schedule_of(gpu, card.part, world);
        card.senses = world.senses.of(gpu.id);
        bool has_percentages = false;
        for (const Project& project : world.state.projects) {
            ProjectRule& rule = card.rules.emplace_back(card.settings.rule_for(project.url));
            if (!rule.gpu_usage) rule.gpu_usage = card.settings.gpu_usage;
            card.asked += rule.percent.value_or(Share{});
            card.is_running.push_back(runs_on(gpu, project, world.runs));
            if (card.is_running.back()) card.taken += rule.percent.value_or(Share{});
            has_percentages = has_percentages || rule.percent;
        }
        card.sharing = resolve_sharing(card.settings, has_percentages);
    }
    return cards;
}

int cards_for(Share usage) {
    return static_cast<int>((usage.millionths() + Share::scale - 1) / Share::scale);
}

std::vector<Fit> fits_of(int project, const AppVersion& version, std::span<const Card> cards,
                         const World& world) {
    const Project& owner = world.state.projects[project];
    const Needs needs{owner, version, owner.app_config.usage_of(version).gpus,
                      needs_fp64(owner, version, world.config.policy),
                      version.needs.value_or(StatedNeeds{})};
    const AppVersionStats* const stats = owner.stats_of(version);
    std::vector<Fit> fits(cards.size());
    for (std::size_t i = 0; i < cards.size(); ++i) {
        const Card& card = cards[i];
        if (card.gpu->type != version.gpu->type) continue;
        Fit& fit = fits[i];
        fit.is_of_type = true;
        std::optional<int> units;
        if (needs.counts_units() && card.gpu->device.units)
            units = expected_slice(project, card, world.state).units.count;
        fit.obstacle = obstacle(needs, card, card.rules[project], units, world.config.options);
        apply_senses(fit, card);
        if (!fit.obstacle) apply_hangs(fit, needs, *card.gpu, world);
        expect_video_memory(fit, needs, card, stats);
        fit.speed = speed_on(*card.gpu, world.gpus, version, stats, needs.fp64);
        const ProjectRule& rule = card.rules[project];
        if (rule.gpu_usage == auto_number && needs.gpus <= Share::whole()) {
            tune_batch(fit, needs, card, rule, world);
        } else {
            size_batch(fit, usage_on(needs, rule, units), card, rule);
        }
    }
    grade(fits);
    return fits;
}

std::optional<Wait> obstacle_everywhere(std::span<const Fit> fits, const std::string& type,
                                        int cards_needed) {
    const auto usable = static_cast<int>(std::ranges::count_if(fits, &Fit::is_usable));
    if (usable >= cards_needed) return std::nullopt;
    if (usable > 0) return wait::NeedsSeveralGpus{cards_needed, usable};
    const auto first = std::ranges::find_if(fits, &Fit::is_of_type);
    return first == fits.end() ? Wait{wait::NoGpu{type}} : first->obstacle;
}

bool has_fp64_card_for(const Project& project, const AppVersion& version, const World& world) {
    const std::vector<Card> cards = cards_of(world);
    const std::vector<Fit> fits =
        fits_of(static_cast<int>(&project - world.state.projects.data()), version, cards, world);
    for (std::size_t i = 0; i < cards.size(); ++i) {
        if (fits[i].is_usable() && cards[i].gpu->has_fp64().value_or(false)) return true;
    }
    return false;
}

}  // namespace divvy
