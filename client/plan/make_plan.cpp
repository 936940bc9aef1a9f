#include "plan/make_plan.h"

#include <algorithm>

#include "plan/cpus.h"
#include "plan/holds.h"
#include "plan/pinning.h"

namespace divvy {
namespace {

// GPU tasks have the first call on memory and on a project's limit, except before a CPU task that
// cannot wait.
Ledger set_aside_from_gpus(const Lineup& lineup, const Workload& load, const World& world) {
    const auto is_urgent = [](const Entry& entry) { return entry.is_ready && entry.is_pressing(); };
    Ledger ledger{load, world};
    const auto first = std::ranges::find_if(lineup.on_cpus, is_urgent);
    if (first != lineup.on_cpus.end() && !world.config.options.prioritize_gpu &&
        std::ranges::none_of(lineup.on_gpus, is_urgent) && !ledger.refusal(*first)) {
        ledger.add(*first);
    }
    return ledger;
}

Ledger ledger_of_processes(const Lineup& lineup, const Workload& load, const World& world) {
    Ledger ledger{load, world};
    for (const std::vector<Entry>* entries : {&lineup.on_gpus, &lineup.on_cpus}) {
        for (const Entry& entry : *entries) {
            if (entry.is_busy) ledger.add(entry);
        }
    }
    return ledger;
}

}  // namespace

Plan make_plan(const World& world, const Forecast& ahead) {
    const Workload& load = ahead.load;
    const Lineup lineup = line_up(ahead, world);
    Ledger busy = ledger_of_processes(lineup, load, world);

    Plan plan{.valid_until = load.valid_until};
    const GpuClaims gpus = plan_gpus(lineup.on_gpus, ahead,
                                     set_aside_from_gpus(lineup, load, world), busy, world, plan);
    plan_cpus(lineup.on_cpus, gpus, busy, world, plan);
    pin(plan.placements, world);
    if (!plan.waiting.empty() || !plan.waiting_by_version.empty()) {
        plan.valid_until = std::min(plan.valid_until, ahead.review_at);
    }
    return plan;
}

Wait wait_of(const Task& task, const Project& project, const Queue* queue, const Plan& plan,
             Time now) {
    if (const std::optional<Wait> hold = hold_on(project, task, now)) return *hold;
    if (queue->hold) return *queue->hold;
    if (queue->obstacle) return *queue->obstacle;
    if (const auto own = plan.waiting.find(project.id_of(task)); own != plan.waiting.end()) {
        return own->second;
    }
    return plan.waiting_by_version.at(
        {project.url, static_cast<int>(queue->version - project.versions.data())});
}

const Queue* queue_of(const Task& task, const Project& project, const Workload& load,
                      const State& state) {
    const AppVersion* const version = project.version_of(task);
    if (version == nullptr) return nullptr;
    return &load.queues[load.first_queue[&project - state.projects.data()] +
                        (version - project.versions.data())];
}

}  // namespace divvy
