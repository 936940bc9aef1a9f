#include "daemon/scheduler_link.h"

#include <algorithm>

#include "daemon/clock.h"
#include "daemon/projects.h"
#include "daemon/trickles.h"
#include "datadir/project_files.h"
#include "host/host_facts.h"
#include "model/boinc_codes.h"
#include "model/text.h"
#include "plan/backoff.h"
#include "plan/capacity.h"
#include "plan/gpu_choice.h"
#include "plan/lifecycle.h"
#include "plan/new_work.h"
#include "wire/crypto.h"
#include "wire/scheduler_reply.h"
#include "wire/scheduler_request.h"

namespace divvy {
namespace {

// A scheduler that keeps failing may have moved.
constexpr int failures_before_master_page = 10;

std::string_view purpose_of(ContactReason reason) {
    switch (reason) {
        case ContactReason::user_request: return "Requested by user";
        case ContactReason::results_due: return "To report completed tasks";
        case ContactReason::need_work: return "To fetch work";
        case ContactReason::trickle_up: return "To send trickle-up message";
        case ContactReason::first_contact: return "Project initialization";
        default: return "Requested by project";
    }
}

void log_request(Log& log, const Project& project, const Contact& contact) {
    log.info(project, fmt::format("Sending scheduler request: {}.", purpose_of(contact.reason)));
    if (const auto finished = std::ranges::count_if(project.tasks, &Task::ready_to_report)) {
        log.info(project, fmt::format("Reporting {} completed tasks", finished));
    }
    std::vector<std::string> resources;
    for (const auto& [resource, request] : contact.work) resources.push_back(resource);
    if (!resources.empty())
        return log.info(project, "Requesting new tasks for " + join(resources, " and "));
    std::vector<std::string> reasons;
    reasons.reserve(contact.refrains.size());
    for (const auto& [resource, refrain] : contact.refrains) {
        reasons.push_back(fmt::format("{}: {}", resource, describe(refrain, wall_clock())));
    }
    log.info(project, fmt::format("Not requesting tasks ({})", join(reasons, "; ")));
}

std::string compose_request(Context& context, const Project& project, const Contact& contact,
                            const std::map<Path, Trickle>& waiting) {
    refresh_host(context.state.host, context.dir.root());
    std::vector<Trickle> trickles;
    trickles.reserve(waiting.size());
    for (const auto& [path, trickle] : waiting) trickles.push_back(trickle);
    return write_scheduler_request({
        .state = context.state,
        .project = project,
        .preferences = context.preferences,
        .contact = contact,
        .gpus = gpus_offered_to(project.url, context.gpus),
        .trickles = trickles,
        .usable_cpus = usable_cpus(context.world()),
        .disk_used = {size_of_folder(context.dir.projects()).count +
                      size_of_folder(context.dir.slots()).count},
        .disk_used_by_project = size_of_folder(context.dir.project(project.url)),
    });
}

// A message that an app wrote during the exchange needs another.
void settle_trickles(const DataDir& dir, Project& project, const std::map<Path, Trickle>& sent,
                     bool acknowledged) {
    for (const auto& [path, trickle] : waiting_trickles(dir, project)) {
        if (!sent.contains(path)) {
            project.pending_contact = ContactReason::trickle_up;
        } else if (acknowledged) {
            remove_path(path);
        }
    }
}

}  // namespace

void SchedulerLink::contact(const Contact& contact) {
    if (!busy_.insert(contact.project_url).second) return;
    Project& project = *context_.state.project(contact.project_url);
    const int failures = project.contact_failures;
    if (project.scheduler_urls.empty() ||
        (failures > 0 && failures % failures_before_master_page == 0)) {
        fetch_master_page(project, contact);
    } else {
        send_request(project, contact);
    }
}

void SchedulerLink::fetch_master_page(const Project& project, const Contact& contact) {
    context_.log.info(project, "Fetching scheduler list");
    http_.start({.url = project.url}, [this, contact](const HttpResponse& response) {
        Project& asked = *context_.state.project(contact.project_url);
        if (std::vector<std::string> urls = scheduler_urls_in(response.body); !urls.empty()) {
            asked.scheduler_urls = std::move(urls);
        }
        if (!asked.scheduler_urls.empty()) return send_request(asked, contact);
        back_off(asked,
                 response.error.empty() ? "the project's page names no scheduler" : response.error);
    });
}

void SchedulerLink::send_request(Project& project, const Contact& contact) {
    log_request(context_.log, project, contact);
    const std::map<Path, Trickle> trickles = waiting_trickles(context_.dir, project);
    const std::size_t mirror =
        static_cast<std::size_t>(project.contact_failures) % project.scheduler_urls.size();
    http_.start({.url = project.scheduler_urls[mirror],
                 .body = compose_request(context_, project, contact, trickles)},
                [this, contact, trickles](HttpResponse response) {
                    Project& asked = *context_.state.project(contact.project_url);
                    if (!response.error.empty()) return back_off(asked, response.error);
                    const auto reply = read_scheduler_reply(std::move(response.body));
                    if (!reply) return back_off(asked, reply.error());
                    context_.log.report(reply->problems);
                    take_reply(asked, contact, reply->value);
                    settle_trickles(context_.dir, asked, trickles,
                                    reply->value.trickles_acknowledged);
                });
}

void SchedulerLink::take_reply(Project& project, const Contact& contact,
                               const SchedulerReply& reply) {
    const Account account_before = project.account;
    const bool had_apps = !project.apps.empty();
    take_key(project, reply);
    const std::vector<std::string> refusals =
        accept_reply(project, reply, contact, wall_clock(), chance());
    context_.log.info(project, contact.work.empty()
                                   ? "Scheduler request completed"
                                   : fmt::format("Scheduler request completed: got {} new tasks",
                                                 reply.tasks.size()));
    for (const std::string& message : reply.messages) context_.log.info(project, message);
    for (const std::string& refusal : refusals) context_.log.alert(project, "Refused " + refusal);
    if (!had_apps) context_.log.report(check_app_config(context_.dir, project));
    if (reply.project_is_down) context_.log.info(project, "The project is down");

    const bool has_new_preferences = project.account.preferences != account_before.preferences;
    if (has_new_preferences || project.account.project_name != account_before.project_name) {
        const Result<> saved = save_account(context_.dir, project.account);
        if (!saved) context_.log.alert(project, saved.error());
    }
    if (has_new_preferences) runner_.refresh_init_data(project.url);
    for (const Trickle& trickle : reply.trickles) runner_.deliver(project, trickle);
    abort_tasks(project, reply);

    const std::vector<std::string> unneeded = collect_garbage(project);
    store_.save_or_log();
    for (const std::string& name : unneeded) {
        if (is_safe_file_name(name)) remove_path(context_.dir.project(project.url) / name);
    }
    busy_.erase(project.url);
    context_.changed();
}

void SchedulerLink::take_key(Project& project, const SchedulerReply& reply) {
    if (reply.code_sign_key.empty()) return;
    if (may_replace_key(project.code_sign_key, reply.code_sign_key,
                        reply.code_sign_key_signature)) {
        project.code_sign_key = reply.code_sign_key;
    } else {
        context_.log.alert(project, "Refused a new signing key, as the old one has not signed it");
    }
}

void SchedulerLink::abort_tasks(const Project& project, const SchedulerReply& reply) {
    std::vector<std::string> names = reply.to_abort;
    for (const std::string& name : reply.to_abort_if_not_started) {
        const Task* const task = project.task(name);
        if (task != nullptr && task->has_work_left() && !task->progress) names.push_back(name);
    }
    for (const std::string& name : names) {
        runner_.abort({project.url, name}, {code::aborted_by_project, "aborted by the project"});
    }
}

void SchedulerLink::back_off(Project& project, const std::string& cause) {
    const Seconds pause = scheduler_backoff(++project.contact_failures, chance());
    project.no_contact_before = wall_clock() + pause;
    context_.log.info(project, fmt::format("Scheduler request failed: {}; trying again in {:.0f} s",
                                           cause, pause.count()));
    store_.save_soon();
    busy_.erase(project.url);
    context_.changed();
}

}  // namespace divvy
