#include "plan/gpu/project_slices.h"

#include <algorithm>

#include "model/base/names.h"
#include "plan/gpu/slices.h"

namespace divvy {
namespace {

bool could_use(const Project& project, const Gpu& gpu) {
    return !project.suspended &&
           std::ranges::count(project.all_versions(), gpu.type, &AppVersion::resource) > 0;
}

void note_exclusions(ProjectSlice& slice, const Project& project, const Options& options) {
    for (const GpuExclusion& exclusion : options.exclusions) {
        const std::string& app = exclusion.work.app;
        if (!exclusion.device.matches(*slice.gpu) || !exclusion.work.matches(project.url, app))
            continue;
        if (app.empty()) {
            slice.is_excluded = true;
        } else {
            slice.excluded_apps.push_back(app);
        }
    }
}

}  // namespace

Slice expected_slice(int project, const Card& card, const State& state) {
    if (!card.is_split())
        return divide(*card.gpu, card.settings, card.sharing, {}, Share::whole()).boinc_part;
    const Project& own = state.projects[project];
    // A backup project runs only when the others have nothing.
    const bool has_rivals = own.resource_share > 0;
    // Where percentages take the whole part, the other projects get only what is left idle.
    const bool gets_only_idle = !card.rules[project].percent && card.asked >= card.part;
    std::vector<bool> has_work;
    has_work.reserve(state.projects.size());
    for (int i = 0; i < std::ssize(state.projects); ++i) {
        const bool is_rival = card.rules[i].percent
                                  ? !gets_only_idle || card.is_running[i]
                                  : has_rivals && could_use(state.projects[i], *card.gpu);
        has_work.push_back(i == project || is_rival);
    }
    GpuSettings settings = card.settings;
    settings.lend = false;
    const GpuPlan plan =
        divide(*card.gpu, settings, card.sharing, claims_of(state, has_work), Share::whole());
    const auto slice = std::ranges::find(plan.slices, own.url, &Slice::owner);
    return slice == plan.slices.end() ? Slice{} : *slice;
}

std::vector<ProjectSlice> slices_of(const Project& project, const World& world) {
    const auto index = static_cast<int>(&project - world.state.projects.data());
    const std::vector<Card> cards = cards_of(world);
    std::vector<ProjectSlice> slices;
    for (const Gpu& gpu : world.gpus) {
        if (gpu.is_posing && !is_loopback_url(project.url)) continue;
        ProjectSlice& slice = slices.emplace_back(ProjectSlice{&gpu});
        const auto card = std::ranges::find(cards, &gpu, &Card::gpu);
        slice.is_excluded = card == cards.end();
        note_exclusions(slice, project, world.config.options);
        if (slice.is_excluded || card->rules[index].percent == Share{}) continue;
        const Slice expected = expected_slice(index, *card, world.state);
        slice.share = expected.share;
        if (gpu.device.units) slice.units = expected.units.count;
        slice.memory = card->memory_for_tasks();
        slice.max_tasks = card->rules[index].max_tasks;
        slice.is_split = card->is_split();
    }
    return slices;
}

}  // namespace divvy
