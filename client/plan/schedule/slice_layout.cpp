#include "plan/schedule/slice_layout.h"

#include "plan/gpu/desktop.h"
#include "plan/gpu/slices.h"

namespace divvy {
namespace {

GpuPlan division_of(const Card& card, const std::vector<bool>& has_work, const World& world) {
    const Shrinkage shrinkage = shrinkage_of(*card.gpu, card.settings, world);
    const std::vector<Claim> claims =
        card.is_split() ? claims_of(world.state, has_work) : std::vector<Claim>{};
    const Gpu& gpu = *card.gpu;
    GpuSettings settings = card.settings;
    if (settings.enforce_with == EnforceWith::cu_mask && world.state.unmasked_gpus.contains(gpu.id))
        settings.enforce_with = EnforceWith::time_gate;
    GpuPlan division = divide(gpu, settings, card.sharing, claims, shrinkage.limit);

    const bool may_lapse = reserve_may_lapse(gpu, settings, division.mechanism);
    const bool has_lapsed = may_lapse && is_known_idle(gpu, settings, world);
    if (has_lapsed) {
        settings.reserve_units = 0;
        settings.enforce_with = division.mechanism;
        division = divide(gpu, settings, card.sharing, claims, shrinkage.limit);
    }
    division.reserve_may_lapse = may_lapse;
    division.reserve_has_lapsed = has_lapsed;
    division.shrunk_because = card.schedule.lowered_because;
    if (shrinkage.limit < boinc_part(gpu, settings).share) {
        division.shrunk_because = shrinkage.reason;
        division.shrunk_for = shrinkage.program;
    }
    return division;
}

}  // namespace

Layout lay_out(std::span<const Card> cards, const std::vector<std::vector<bool>>& has_work,
               const World& world) {
    const std::vector<Project>& projects = world.state.projects;
    Layout layout;
    for (int card = 0; card < std::ssize(cards); ++card) {
        const GpuPlan& division =
            layout.divisions.emplace_back(division_of(cards[card], has_work[card], world));
        std::vector<int>& slice_id_of = layout.slice_id_of.emplace_back(projects.size(), -1);
        for (int index = 0; index < std::ssize(division.slices); ++index) {
            const Slice& slice = division.slices[index];
            if (slice.share.is_zero()) continue;
            for (std::size_t project = 0; project < projects.size(); ++project) {
                if (slice.owner.empty() || slice.owner == projects[project].url) {
                    slice_id_of[project] = layout.size();
                }
            }
            layout.slice_refs.push_back({card, index});
        }
    }
    return layout;
}

Occupancy::Occupancy(const Workload& load, const Layout& layout)
    : load_{&load},
      layout_{&layout},
      slices_(layout.size()),
      cards_(load.cards.size(), {.tasks = std::vector<int>(load.tasks.size())}) {}

std::optional<Wait> Occupancy::refusal(const RunnableTask& job, int slice_id) const {
    const Queue& queue = *job.queue;
    const int index = layout_->card_of(slice_id);
    const Card& card = load_->cards[index];
    const CardLoad& on_card = cards_[index];
    const std::optional<int> most = card.rules[queue.project].max_tasks;
    if (most && on_card.tasks[queue.project] >= *most) {
        return wait::TaskLimit{card.gpu->label(), *most};
    }
    if (slices_[slice_id].usage + queue.fits[index].usage > Share::whole())
        return wait::SliceFull{};
    const std::optional<Bytes> memory = card.memory_for_tasks();
    const Bytes needed = queue.fits[index].memory;
    Bytes awaited;
    for (const auto& [place, size] : layout_->memory_awaited) {
        if (place.first == index && on_card.tasks[place.second] == 0) awaited += size;
    }
    if (on_card.tasks[queue.project] > 0 && awaited > Bytes{} &&
        on_card.memory + needed + awaited > memory)
        return wait::NoGpuMemoryFree{card.gpu->label(), needed};
    // Tasks that run side by side do fit, whatever is expected of them.
    const bool keeps_its_memory = job.is_running() && !on_card.has_newcomer && card.senses.memory &&
                                  !card.is_short_of_memory();
    const bool tries_alone = on_card.memory == Bytes{} && card.may_try_alone();
    if (memory && needed > Bytes{} && on_card.memory + needed > *memory && !keeps_its_memory &&
        !tries_alone) {
        return wait::NoGpuMemoryFree{card.gpu->label(), needed};
    }
    return std::nullopt;
}

bool Occupancy::is_closed_to(const RunnableTask& job, int slice_id) const {
    const int app = slices_[slice_id].app;
    return app >= 0 && app != job.queue->app && !load_->cards[layout_->card_of(slice_id)].mixes();
}

void Occupancy::add(const RunnableTask& job, int card) {
    const Queue& queue = *job.queue;
    cards_[card].memory += queue.fits[card].memory;
    if (job.task->run == nullptr) cards_[card].has_newcomer = true;
    ++cards_[card].tasks[queue.project];
    const int slice_id = layout_->slice_id_of[card][queue.project];
    if (slice_id < 0) return;
    slices_[slice_id].usage += queue.fits[card].usage;
    if (slices_[slice_id].app < 0) slices_[slice_id].app = queue.app;
}

}  // namespace divvy
