#include "sim/fair_shares.h"

#include <algorithm>
#include <numeric>

#include "plan/forecast/pools.h"

namespace divvy {
namespace {

// `card` is -1 for the CPUs.
std::vector<bool> users_of(int card, const std::vector<double>& work, std::span<const Card> cards,
                           const SimHost& sim, const World& world) {
    std::vector<bool> compete(work.size());
    for (std::size_t i = 0; i < work.size(); ++i) compete[i] = work[i] > 0;
    for (const SimApp& sim_app : sim.sim_apps) {
        const Project& project = sim.state.projects[sim_app.project];
        if (!sim_app.is_sent || project.suspended || project.no_new_work ||
            std::ranges::count(project.resources_refused, sim_app.resource) > 0) {
            continue;
        }
        const Queue queue =
            queue_for(sim_app.project, *project.version_of(sim_app.build), cards, world);
        if (card < 0 ? !queue.uses_gpu() && !queue.is_light
                     : queue.uses_gpu() && !queue.obstacle && queue.fits[card].is_usable()) {
            compete[sim_app.project] = true;
        }
    }
    return compete;
}

// What a project cannot take goes to the others, and what none of them can to the backups.
std::vector<double> divide_cpus(const ProjectPriorities& priorities,
                                const std::vector<double>& work, std::vector<bool> compete,
                                std::span<const double> ceilings,
                                const std::vector<Project>& projects) {
    double left = std::reduce(work.begin(), work.end());
    std::vector<double> due(work.size());
    for (bool is_settled = false; !is_settled;) {
        const std::vector<double> parts = priorities.divide(left, compete);
        const double shared = left;
        is_settled = true;
        for (std::size_t i = 0; i < due.size(); ++i) {
            if (!compete[i]) continue;
            due[i] = std::min(parts[i] * shared, std::max(ceilings[i], work[i]));
            if (due[i] >= parts[i] * shared) continue;
            compete[i] = is_settled = false;
            left -= due[i];
        }
    }
    const double rest = std::reduce(work.begin(), work.end()) - std::reduce(due.begin(), due.end());
    double of_backups = 0;
    for (std::size_t i = 0; i < due.size(); ++i)
        of_backups += projects[i].resource_share <= 0 ? work[i] : 0;
    for (std::size_t i = 0; i < due.size() && of_backups > 0 && rest > 1e-9 * of_backups; ++i)
        due[i] += projects[i].resource_share <= 0 ? work[i] * rest / of_backups : 0;
    return due;
}

}  // namespace

// Dividing one device at a time, given the others, converges on the fairest division of all.
std::vector<double> work_due(const std::vector<std::vector<double>>& work,
                             std::span<const double> cpu_ceilings, const SimHost& sim) {
    constexpr int rounds = 200;
    const World world{sim.state, sim.config, sim.preferences, sim.gpus, {}, sim.start};
    const std::vector<Card> cards = cards_of(world);
    const std::vector<Project>& projects = sim.state.projects;
    std::vector<std::vector<bool>> users;
    users.reserve(work.size());
    for (int device = 0; device < std::ssize(work); ++device) {
        users.push_back(users_of(device - 1, work[device], cards, sim, world));
    }
    std::vector<std::vector<double>> due(work.size(), std::vector<double>(projects.size()));
    std::vector<double> in_all(projects.size());
    for (int step = 0; step < rounds * std::ssize(work); ++step) {
        const int device = step % static_cast<int>(work.size());
        const Pool pool{.card = device - 1};
        const double total = std::reduce(work[device].begin(), work[device].end());
        ProjectPriorities priorities;
        for (std::size_t i = 0; i < projects.size(); ++i) {
            priorities.add(in_all[i] -= due[device][i], projects[i].resource_share);
        }
        if (device == 0) {
            due[0] = divide_cpus(priorities, work[0], users[0], cpu_ceilings, projects);
            for (std::size_t i = 0; i < projects.size(); ++i) in_all[i] += due[0][i];
            continue;
        }
        const std::vector<double> parts = goes_by_priority(pool, cards)
                                              ? priorities.divide(total, users[device])
                                              : parts_of(pool, users[device], cards, sim.state);
        const bool is_left_to_backups = std::reduce(parts.begin(), parts.end()) <= 0;
        for (std::size_t i = 0; i < projects.size(); ++i) {
            in_all[i] += due[device][i] = is_left_to_backups ? work[device][i] : parts[i] * total;
        }
    }
    return in_all;
}

}  // namespace divvy
