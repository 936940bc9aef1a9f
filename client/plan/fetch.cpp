#include "plan/fetch.h"

#include <algorithm>
#include <map>

#include "plan/accounting.h"
#include "plan/candidates.h"
#include "plan/gpu_choice.h"
#include "plan/slices.h"

namespace divvy {
namespace {

// A project's unfinished tasks for one resource, in whole CPUs or GPUs.
struct Queued {
    Seconds duration{};
    double instances = 0;
    bool is_stalled = false;  // more of the same would only wait too
};

// What a project can expect of one resource, in whole CPUs or GPUs.
struct Entitlement {
    double rate = 0;       // over time
    double instances = 0;  // that it takes to fill what it holds at one moment
};

std::map<std::string, Queued> queued_work(const Project& project, Time now) {
    std::map<std::string, Queued> queues;
    for (const Task& task : project.tasks) {
        const AppVersion* const version = project.version_of(task);
        if (!task.has_work_left() || version == nullptr) continue;
        const double usage = version->gpu ? version->gpu->count.fraction() : version->cpus;
        Queued& queue = queues[version->resource()];
        queue.duration += usage * remaining_runtime(task, *project.workunit_of(task), *version);
        queue.instances += usage;
        queue.is_stalled = queue.is_stalled || task.suspended || now < task.postponed_until;
    }
    return queues;
}

bool has_apps_for(const Project& project, const std::string& resource) {
    if (project.anonymous_platform) {
        return std::ranges::count(project.versions, resource, &AppVersion::resource) > 0;
    }
    return std::ranges::count(project.resources_without_apps, resource) == 0;
}

bool takes_work(const Project& project, const std::string& resource) {
    return !project.suspended && !project.no_new_work && has_apps_for(project, resource);
}

// The asking project competes with those that have work for the resource or may soon get some.
std::vector<Claim> claims_on(const std::string& resource, const Project& asking,
                             const World& world) {
    std::vector<Claim> claims;
    for (const Project& project : world.state.projects) {
        const auto backoff = project.work_backoff.find(resource);
        const bool is_dry = world.now < project.no_contact_before && project.contact_failures > 0;
        const bool may_send =
            takes_work(project, resource) && !is_dry &&
            (backoff == project.work_backoff.end() || backoff->second.until <= world.now);
        const auto needs_resource = [&](const Task& task) {
            const AppVersion* const version = project.version_of(task);
            return task.has_work_left() && version != nullptr && version->resource() == resource;
        };
        const bool has_tasks =
            !project.suspended && std::ranges::any_of(project.tasks, needs_resource);
        claims.push_back(
            {project.url, project.resource_share, &project == &asking || may_send || has_tasks});
    }
    return claims;
}

Share share_of(const Project& project, std::span<const Allotment> allotments) {
    const auto found = std::ranges::find(allotments, project.url, &Allotment::project_url);
    return found == allotments.end() ? Share{} : found->share;
}

bool is_wholly_excluded(const Project& project, const Gpu& gpu, const Config& config) {
    return obstacle(project, AppVersion{}, gpu, config).has_value();
}

std::map<std::string, Entitlement> entitlements(const Project& project, const World& world) {
    std::map<std::string, Entitlement> result;
    const double cpus = usable_cpus(world);
    const Share of_cpus =
        share_of(project, apportion(Share::whole(), {}, claims_on(cpu_resource, project, world)));
    if (!of_cpus.is_zero()) {
        result[cpu_resource] = {cpus * of_cpus.fraction(), std::ceil(cpus * of_cpus.fraction())};
    }
    if (world.state.gpu_mode.is_off(world.now)) return result;

    for (const Gpu& gpu : gpus_offered_to(project.url, world.gpus)) {
        if (is_wholly_excluded(project, gpu, world.config)) continue;
        const GpuSettings settings = world.config.policy.settings_for(gpu);
        const std::vector<Claim> claims = claims_on(gpu.type, project, world);
        Share share =
            share_of(project, apportion(boinc_part(gpu, settings).share, settings, claims));
        if (share.is_zero()) continue;
        result[gpu.type].rate += share.fraction();
        result[gpu.type].instances += 1;
    }
    return result;
}

// Keeps each project's queue between the two marks of the work buffer, scaled to its share. A
// backup project keeps no buffer.
std::map<std::string, WorkRequest> work_wanted(const Project& project, const World& world,
                                               Time& review_at) {
    std::map<std::string, WorkRequest> wanted;
    if (world.state.run_mode.is_off(world.now)) return wanted;
    std::map<std::string, Queued> queues = queued_work(project, world.now);
    for (const auto& [resource, due] : entitlements(project, world)) {
        const Queued& queue = queues[resource];
        if (!takes_work(project, resource) || queue.is_stalled) continue;
        if (const auto backoff = project.work_backoff.find(resource);
            backoff != project.work_backoff.end() && world.now < backoff->second.until) {
            review_at = std::min(review_at, backoff->second.until);
            continue;
        }
        const double rate = project.resource_share > 0 ? due.rate : 0;
        const Seconds low = rate * world.preferences.work_buffer;
        const Seconds high = low + rate * world.preferences.extra_work_buffer;
        // Three tasks of 0.33 fill a GPU.
        const double idle = due.instances - queue.instances;
        if (queue.duration < low || idle > 0.1) {
            wanted[resource] = {std::max(Seconds{1}, high - queue.duration), std::max(0.0, idle)};
        } else if (rate > 0) {
            const Seconds until_low = (queue.duration - low) / rate;
            review_at = std::min(review_at, world.now + std::max(until_low, Seconds{60}));
        }
    }
    return wanted;
}

// Finished tasks are gathered for up to an hour, to spare the server.
Time report_due(const Project& project, const World& world) {
    constexpr int full_batch = 64;
    const Options& options = world.config.options;
    const bool at_once = options.report_results_immediately || options.exit_when_idle ||
                         project.suspended || project.no_new_work;
    Time due = never;
    int finished = 0;
    for (const Task& task : project.tasks) {
        if (!task.ready_to_report) continue;
        if (at_once || task.report_immediately || ++finished >= full_batch) return world.now;
        due = std::min({due, task.completed + Seconds{3600}, task.deadline - Seconds{86400}});
    }
    return due;
}

void consider(const Project& project, const World& world, FetchPlan& plan) {
    if (world.now < project.no_contact_before) {
        plan.valid_until = std::min(plan.valid_until, project.no_contact_before);
        return;
    }
    Contact contact{project.url, project.pending_contact,
                    work_wanted(project, world, plan.valid_until)};
    const auto when = [&](Time due, ContactReason reason) {
        if (world.now < due) {
            plan.valid_until = std::min(plan.valid_until, due);
        } else if (contact.reason == ContactReason::none) {
            contact.reason = reason;
        }
    };
    when(contact.work.empty() ? never : world.now, ContactReason::need_work);
    when(report_due(project, world), ContactReason::results_due);
    when(project.next_contact == Time{} ? never : project.next_contact,
         ContactReason::project_request);
    if (contact.reason == ContactReason::none) return;
    // The project's preferences are not known before its first reply, so that asks for little.
    if (project.host_id == 0) {
        for (auto& [resource, request] : contact.work) request.duration = Seconds{1};
    }
    plan.contacts.push_back(contact);
}

}  // namespace

FetchPlan plan_fetch(const World& world) {
    const State& state = world.state;
    FetchPlan plan;
    plan.valid_until = state.network_mode.next_change(world.now);
    if (state.network_mode.is_off(world.now)) return plan;
    for (const Project& project : state.projects) {
        if (!project.account.authenticator.empty()) consider(project, world, plan);
    }
    return plan;
}

}  // namespace divvy
