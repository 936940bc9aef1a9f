#include "plan/schedule/make_plan.h"

#include <algorithm>

#include "plan/gpu/desktop.h"
#include "plan/limits/capacity.h"
#include "plan/limits/suspend_reasons.h"
#include "plan/schedule/cpu_scheduler.h"
#include "plan/schedule/pauses.h"
#include "plan/schedule/pinning.h"

namespace divvy {
namespace {

// GPU tasks have the first call on memory and on a project's limit, except before a CPU task that
// cannot wait. Null if there is none.
const RunnableTask* first_before_gpus(const RunList& run_list, const Workload& load,
                                      const World& world) {
    const auto is_urgent = [](const RunnableTask& runnable) {
        return runnable.is_ready && runnable.is_pressing();
    };
    const auto first = std::ranges::find_if(run_list.on_cpus, is_urgent);
    const bool comes_first = first != run_list.on_cpus.end() &&
                             !world.config.options.prioritize_gpu &&
                             std::ranges::none_of(run_list.on_gpus, is_urgent) &&
                             !ConcurrencyLimits{load, world}.refusal(*first);
    return comes_first ? &*first : nullptr;
}

ConcurrencyLimits limits_of_processes(const RunList& run_list, const Workload& load,
                                      const World& world) {
    ConcurrencyLimits limits{load, world};
    for (const std::vector<RunnableTask>* runnables : {&run_list.on_gpus, &run_list.on_cpus}) {
        for (const RunnableTask& runnable : *runnables) {
            if (runnable.is_busy) limits.add(runnable);
        }
    }
    return limits;
}

// Nothing is set aside for a task that the GPU tasks would leave without a CPU all the same.
Plan place_tasks(const RunList& run_list, const RunnableTask* first, const Forecast& ahead,
                 const World& world) {
    for (;; first = nullptr) {
        ConcurrencyLimits set_aside{ahead.load, world};
        if (first != nullptr) set_aside.add(*first);
        ConcurrencyLimits busy = limits_of_processes(run_list, ahead.load, world);
        Plan plan{.valid_until = ahead.load.valid_until};
        const GpuClaims gpus = plan_gpus(run_list.on_gpus, ahead, set_aside, busy, world, plan);
        if (first != nullptr && !first->queue->is_light && cpus_left_by(gpus.feed, world) == 0)
            continue;
        plan_cpus(run_list.on_cpus, ahead, gpus, busy, world, plan);
        return plan;
    }
}

void make_way_for_desktop(Plan& plan, std::span<const Card> cards, const World& world) {
    for (std::size_t i = 0; i < cards.size(); ++i) {
        plan.gpus[i].yield = desktop_yield_on(*cards[i].gpu, cards[i].settings, world,
                                              tasks_on(plan.gpus[i], plan.placements, world.runs));
    }
}

// A limit on a device without work says nothing of what work would get.
void note_parts(Plan& plan, std::span<const Card> cards, const World& world) {
    for (std::size_t i = 0; i < cards.size() && !gpu_suspend_reason(world); ++i) {
        const std::string& id = cards[i].gpu->id;
        const Share present = std::min(plan.gpus[i].boinc_part.share, cards[i].part);
        const auto is_on_it = [&](const Placement& placement) {
            return placement.assignment && placement.assignment->is_on(id);
        };
        if (present.is_zero() || std::ranges::any_of(plan.placements, is_on_it))
            plan.parts.push_back({id, present, cards[i].schedule.scheduled});
    }
    const auto is_on_cpus = [](const Placement& placement) { return !placement.assignment; };
    if (std::ranges::any_of(plan.placements, is_on_cpus)) {
        plan.parts.push_back({std::string{cpu_resource},
                              std::min(cpu_duty(world), world.senses.cpus.limit), cpu_duty(world)});
    }
}

}  // namespace

Plan make_plan(const World& world, const Forecast& ahead) {
    const RunList run_list = make_run_list(ahead, world);
    Plan plan = place_tasks(run_list, first_before_gpus(run_list, ahead.load, world), ahead, world);
    make_way_for_desktop(plan, ahead.load.cards, world);
    pin(plan.placements, world);
    pause_cards(plan, ahead.load.cards);
    note_parts(plan, ahead.load.cards, world);
    if (!plan.waiting.empty() || !plan.waiting_by_version.empty()) {
        plan.valid_until = std::min(plan.valid_until, ahead.review_at);
    }
    return plan;
}

Wait wait_of(const Task& task, const Project& project, const Queue* queue, const Plan& plan,
             Time now) {
    if (const std::optional<Wait> suspension = suspend_reason_of(project, task, now))
        return *suspension;
    if (queue->suspension) return *queue->suspension;
    if (queue->obstacle) return *queue->obstacle;
    if (queue->hold && task.waiting() != nullptr) return *queue->hold;
    if (const auto own = plan.waiting.find(project.id_of(task)); own != plan.waiting.end()) {
        return own->second;
    }
    return plan.waiting_by_version.at({project.url, project.position_of(*queue->version)});
}

const Queue* queue_of(const Task& task, const Project& project, const Workload& load,
                      const State& state) {
    const AppVersion* const version = project.version_of(task);
    if (version == nullptr) return nullptr;
    return &load.queues[load.first_queue[&project - state.projects.data()] +
                        project.position_of(*version)];
}

}  // namespace divvy
