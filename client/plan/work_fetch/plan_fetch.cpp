#include "plan/work_fetch/plan_fetch.h"

#include <algorithm>

#include "model/config/timetable.h"
#include "plan/limits/suspend_reasons.h"
#include "plan/work_fetch/work_fetch.h"

namespace divvy {
namespace {

// For that long a contact that the user has asked for passes whatever suspends the network.
constexpr Seconds users_wish_lasts{300};

bool is_to_be_reported_at_once(const Project& project, const Task& task) {
    const AppVersion* const version = project.version_of(task);
    const AppRule* const rule =
        version == nullptr ? nullptr : project.app_config.rule_for(version->app_name);
    return task.report_immediately || (rule != nullptr && rule->report_immediately);
}

// Finished tasks are gathered for up to an hour, to spare the server, but not until the network's
// hours are over.
Time report_due(const Project& project, const std::vector<const Task*>& finished,
                const World& world) {
    constexpr std::size_t full_batch = 64;
    const Options& options = world.config.options;
    const bool at_once = options.report_results_immediately || options.exit_when_idle ||
                         world.state.is_disk_full || project.app_config.report_immediately ||
                         project.suspended || project.no_new_work || finished.size() >= full_batch;
    if (finished.empty()) return never;
    Time due =
        next_change(world.preferences.network_hours, world.now, world.state.host.utc_offset) -
        Seconds{1800};
    for (const Task* task : finished) {
        if (at_once || is_to_be_reported_at_once(project, *task)) return world.now;
        due = std::min(
            {due, task->status().completed + Seconds{3600}, task->deadline - Seconds{86400}});
    }
    return due;
}

void consider(const Project& project, Contact contact, Time report_at, Time now, FetchPlan& plan) {
    contact.reason = project.pending_contact;
    const auto when = [&](Time due, ContactReason reason) {
        if (now < due) {
            plan.valid_until = std::min(plan.valid_until, std::max(due, project.no_contact_before));
        } else if (contact.reason == ContactReason::none) {
            contact.reason = reason;
        }
    };
    when(contact.work.empty() ? never : now, ContactReason::need_work);
    when(report_at, ContactReason::results_due);
    when(project.next_contact == Time{} ? never : project.next_contact,
         ContactReason::project_request);
    if (contact.reason == ContactReason::none) return;
    if (now < project.no_contact_before) {
        plan.valid_until = std::min(plan.valid_until, project.no_contact_before);
        return;
    }
    // The project's preferences are not known before its first reply, so that asks for little.
    if (project.host_id == 0) {
        for (auto& [resource, request] : contact.work) request.duration = Seconds{1};
    }
    plan.contacts.push_back(std::move(contact));
}

}  // namespace

FetchPlan plan_fetch(const World& world, const Forecast& ahead, const Plan& in_force) {
    const State& state = world.state;
    FetchPlan plan{.valid_until = next_network_suspend_change(world)};
    const bool is_held = !may_use_network(world);
    WorkRequests requests = request_work(world, ahead, in_force);
    plan.valid_until = std::min(plan.valid_until, requests.valid_until);
    for (std::size_t i = 0; i < state.projects.size(); ++i) {
        const Project& project = state.projects[i];
        if (project.account.authenticator.empty()) continue;
        const bool is_users_wish = project.pending_contact != ContactReason::none &&
                                   world.now < project.asked_by_user + users_wish_lasts;
        if (is_held && (!is_users_wish || !state.disk_fault.empty())) continue;
        // A report frees its task's files, and nothing else that a reply brings could be kept.
        if (state.is_disk_full && ahead.load.finished[i].empty()) continue;
        consider(project, requests.by_project[i],
                 report_due(project, ahead.load.finished[i], world), world.now, plan);
    }
    plan.by_project = std::move(requests.by_project);
    return plan;
}

}  // namespace divvy
