#include "plan/forecast/percentages.h"

#include <algorithm>

#include "plan/forecast/no_fetch_reasons.h"

namespace divvy {
namespace {

// Whether <max_concurrent> or <project_max_concurrent> lets no more tasks of the queue start.
bool is_at_its_limit(const Queue& queue, const Workload& load, const World& world) {
    int of_project = 0;
    int of_app = 0;
    for (const Candidate& task : load.tasks[queue.project]) {
        if (!task.is_in(RunPhase::running)) continue;
        ++of_project;
        if (load.queues[task.queue].app == queue.app) ++of_app;
    }
    const std::optional<int> most = world.state.projects[queue.project].app_config.max_concurrent;
    const std::optional<int> most_of_app = load.apps[queue.app].max_concurrent;
    return (most && of_project >= *most) || (most_of_app && of_app >= *most_of_app);
}

// A project whose last reply held no work is not counted on until it sends some. Otherwise the
// others' forecast would change each time that its backoff ends.
bool may_soon_send_work(int project, const std::string& type, const Workload& load,
                        const World& world) {
    const Project& owner = world.state.projects[project];
    return owner.contact_failures == 0 && !owner.work_backoff.contains(type) &&
           !no_fetch_reason(project, type, load, world);
}

bool will_use(int project, int card, const Workload& load, const World& world) {
    if (load.cards[card].is_running[project]) return true;
    bool has_apps = false;
    bool could_start = false;
    for (int i = load.first_queue[project]; i < load.first_queue[project + 1]; ++i) {
        const Queue& queue = load.queues[i];
        if (!queue.uses_gpu() || !queue.fits[card].is_of_type) continue;
        has_apps = true;
        if (!queue.fits[card].is_usable() || is_at_its_limit(queue, load, world)) continue;
        could_start = true;
        const auto waits = [&](const Candidate& task) {
            return task.queue == i && task.is_due && !task.is_in(RunPhase::running);
        };
        if (std::ranges::any_of(load.tasks[project], waits)) return true;
    }
    return (could_start || !has_apps) &&
           may_soon_send_work(project, load.cards[card].gpu->type, load, world);
}

}  // namespace

std::vector<Share> percentages_in_use(int card, const Workload& load, const World& world) {
    const std::vector<ProjectRule>& rules = load.cards[card].rules;
    std::vector<Share> in_use(rules.size());
    for (int project = 0; project < std::ssize(rules); ++project) {
        const std::optional<Share> percent = rules[project].percent;
        if (percent && will_use(project, card, load, world)) in_use[project] = *percent;
    }
    return in_use;
}

}  // namespace divvy
