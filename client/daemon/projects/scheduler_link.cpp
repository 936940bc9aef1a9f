#include "daemon/projects/scheduler_link.h"

#include <algorithm>
#include <set>

#include "daemon/core/clock.h"
#include "daemon/core/trickles.h"
#include "daemon/projects/projects.h"
#include "datadir/project_files.h"
#include "host/system/files.h"
#include "model/base/boinc_codes.h"
#include "model/base/text.h"
#include "model/config/gpu_names.h"
#include "plan/explain.h"
#include "plan/gpu/gpu_choice.h"
#include "plan/gpu/project_slices.h"
#include "plan/limits/capacity.h"
#include "plan/limits/sandboxing.h"
#include "state/lifecycle.h"
#include "state/new_work.h"
#include "state/project_events.h"
#include "state/rules/traffic.h"
#include "wire/config/preferences.h"
#include "wire/records/crypto.h"
#include "wire/records/histories.h"
#include "wire/server/scheduler_reply.h"
#include "wire/server/scheduler_request.h"
#include "wire/xml/xml.h"

namespace divvy {
namespace {

std::string_view purpose_of(ContactReason reason) {
    switch (reason) {
        case ContactReason::user_request: return "Requested by user";
        case ContactReason::results_due: return "To report completed tasks";
        case ContactReason::need_work: return "To fetch work";
        case ContactReason::trickle_up: return "To send trickle-up message";
        case ContactReason::account_manager_request: return "Requested by account manager";
        case ContactReason::first_contact: return "Project initialization";
        default: return "Requested by project";
    }
}

void log_request(Log& log, const Project& project, const Contact& contact) {
    log.info(project, fmt::format("Sending scheduler request: {}.", purpose_of(contact.reason)));
    if (const auto finished = std::ranges::count_if(project.tasks, &Task::is_ready_to_report)) {
        log.info(project, fmt::format("Reporting {} completed tasks", finished));
    }
    std::vector<std::string> resources;
    for (const auto& [resource, request] : contact.work) resources.push_back(for_people(resource));
    if (!resources.empty())
        return log.info(project, "Requesting new tasks for " + join(resources, " and "));
    std::vector<std::string> reasons;
    reasons.reserve(contact.no_fetch_reasons.size());
    for (const auto& [resource, no_fetch] : contact.no_fetch_reasons) {
        reasons.push_back(
            fmt::format("{}: {}", for_people(resource), describe(no_fetch, wall_clock())));
    }
    log.info(project, fmt::format("Not requesting tasks ({})", join(reasons, "; ")));
}

// A message that an app wrote during the exchange, or that had no room in it, needs another.
void settle_trickles(const DataDir& dir, Project& project, const std::map<Path, Trickle>& sent,
                     bool acknowledged) {
    for (const auto& [path, trickle] : sent) {
        if (acknowledged) remove_path(path);
    }
    for (const auto& [path, trickle] : waiting_trickles(dir, project)) {
        if (!sent.contains(path)) project.pending_contact = ContactReason::trickle_up;
    }
}

std::vector<std::string> texts_of(const Problems& problems) {
    std::vector<std::string> texts;
    texts.reserve(problems.size());
    for (const Problem& problem : problems) texts.push_back(problem.text());
    return texts;
}

std::string compose_request(const DataDir& dir, const World& world, const Project& project,
                            const Contact& contact, std::span<const Trickle> trickles) {
    const std::vector<Gpu> gpus = gpus_offered_to(project.url, world.gpus);
    const std::vector<ProjectSlice> slices = slices_of(project, world);
    const Bytes used = project.disk_used;
    RequestFacts facts{
        .state = world.state,
        .project = project,
        .options = world.config.options,
        .preferences = world.preferences,
        .contact = contact,
        .gpus = gpus,
        .slices = slices,
        .trickles = trickles,
        .disk_used_by_project = used,
        .disk_for_project = disk_for_project(used, world.state, world.preferences),
        .traffic = traffic_over(world.preferences.quota_days, world.state, world.now),
        .is_sandboxed = is_sandboxed(project, world),
        .now = world.now};
    if (project.job_log_wanted_since > 0) {
        facts.job_log = read_tail(dir.job_log(project.url), longest_usual_file);
    }
    facts.opaque = printable_lines(text_of_file(dir / "client_opaque.txt"));
    if (!project.wants_workload) return write_scheduler_request(facts);
    const Forecast ahead = forecast(world);
    facts.time_left = [&](const Project& owner, const Task& task) {
        return time_left(owner, task, ahead, world.state);
    };
    return write_scheduler_request(facts);
}

}  // namespace

void SchedulerLink::contact(const Contact& contact) {
    if (busy_.contains(contact.project_url)) return;
    const Project& project = *store_.state().project(contact.project_url);
    const int failures = project.contact_failures;
    if (project.scheduler_urls.empty() ||
        (failures > 0 &&
         failures % inputs_.config.options.retries.failures_before_master_page == 0)) {
        fetch_master_page(project, contact);
    } else {
        send_request(project, contact);
    }
}

void SchedulerLink::cancel(const Project& project) {
    if (const auto exchange = busy_.extract(project.url)) http_.cancel(exchange.mapped());
}

void SchedulerLink::fetch_master_page(const Project& project, const Contact& contact) {
    log_.info(project, "Fetching scheduler list");
    busy_[project.url] =
        http_.start({.url = project.url}, [this, contact](const HttpResponse& response) {
            Project& asked = store_.edit(Change::measurement, contact.project_url);
            if (std::vector<std::string> urls = scheduler_urls_in(response.body); !urls.empty()) {
                asked.scheduler_urls = std::move(urls);
            }
            if (!asked.scheduler_urls.empty()) return send_request(asked, contact);
            back_off(asked, response.error.empty() ? "the project's page names no scheduler"
                                                   : response.error);
        });
}

void SchedulerLink::send_request(const Project& project, const Contact& contact) {
    log_request(log_, project, contact);
    const std::map<Path, Trickle> waiting = waiting_trickles(store_.dir(), project);
    std::vector<Trickle> trickles;
    trickles.reserve(waiting.size());
    for (const auto& [path, trickle] : waiting) trickles.push_back(trickle);
    if (!trickles.empty()) send_copies(project, trickles);
    const std::size_t mirror =
        static_cast<std::size_t>(project.contact_failures) % project.scheduler_urls.size();
    store_.measure_disk();
    const std::vector<Run> runs = runner_.runs();
    busy_[project.url] = http_.start(
        {.url = project.scheduler_urls[mirror],
         .body = compose_request(store_.dir(), inputs_.world(store_.state(), runs), project,
                                 contact, trickles),
         .most_bytes = {longest_reply}},
        [this, contact, waiting](HttpResponse response) {
            Project& asked = store_.edit(Change::circumstance, contact.project_url);
            if (!response.error.empty())
                return back_off(asked, response.error, response.retry_after);
            const auto reply = read_scheduler_reply(std::move(response.body));
            if (!reply) return back_off(asked, reply.error());
            log_.add_some(Urgency::alert, asked.display_name(), texts_of(reply->problems));
            take_reply(asked, contact, reply->value);
            settle_trickles(store_.dir(), asked, waiting, reply->value.trickles_acknowledged);
        });
}

// Nothing depends on the answers, since the scheduler has the messages too.
void SchedulerLink::send_copies(const Project& project, std::span<const Trickle> trickles) {
    for (const std::string& url : project.trickle_up_urls) {
        const bool is_downgrade = project.url.starts_with("https:") && !url.starts_with("https:");
        if (is_downgrade || !copying_.insert(url).second) continue;
        http_.start(
            {.url = url, .body = write_trickle_request(store_.state().host, project, trickles)},
            [this, url](const HttpResponse&) { copying_.erase(url); });
    }
}

void SchedulerLink::take_reply(Project& project, const Contact& contact,
                               const SchedulerReply& reply) {
    State& state = store_.edit(Change::setting);
    const Account account_before = project.account;
    const std::string venue_before = project.user_info.venue;
    const int seqno_before = project.rpc_seqno;
    const bool had_apps = !project.apps.empty();
    // A server renumbers a host when it finds that two computers share one data directory.
    if (project.host_id != 0 && reply.host_id.value_or(project.host_id) != project.host_id) {
        state.host.cpid = random_token();
    }
    take_key(project, reply);
    std::vector<std::string> refusals =
        accept_reply(state, project, reply, contact, wall_clock(), chance());
    take_messages(project, contact, reply);
    for (std::string& refusal : refusals) refusal.insert(0, "Refused ");
    log_.add_some(Urgency::alert, project.display_name(), refusals);
    if (!had_apps) log_.report(check_app_config(store_.dir(), project));
    take_preferences(project, reply, account_before, venue_before);
    store_.send(UrlOffered{project.url, reply.project_url});
    if (reply.own_files) link_own_files(store_.dir(), project);
    if (reply.feeds) feeds_.subscribe(project.url, *reply.feeds);
    if (reply.user_info) {
        record_credit(project, inputs_.config.options.save_stats_days, wall_clock());
        save_credit(project);
    }
    for (const Trickle& trickle : reply.trickles) runner_.deliver(project, trickle);
    abort_tasks(project, reply);

    store_.perform(collect_garbage(project, wall_clock()));
    // A server takes the same number again, but a lower one after a restart makes a new host.
    if (!state.disk_fault.empty()) project.rpc_seqno = std::min(project.rpc_seqno, seqno_before);
    store_.measure_disk();
    busy_.erase(project.url);
}

// A notice about work stands until a request for work no longer draws it.
void SchedulerLink::take_messages(const Project& project, const Contact& contact,
                                  const SchedulerReply& reply) {
    constexpr std::size_t most_notices = 20;
    Log& log = log_;
    const auto without_key = [&](const std::string& text) {
        return replace_all(text, project.account.authenticator, "[account key]");
    };
    log.info(project, contact.work.empty()
                          ? "Scheduler request completed"
                          : fmt::format("Scheduler request completed: got {} new tasks",
                                        reply.tasks.size()));
    // What a server marks as a notice, such as a wrong account key, is for the user to mend.
    const std::set<std::string_view> marked{reply.notices.begin(), reply.notices.end()};
    std::map<Urgency, std::vector<std::string>> messages;
    for (const std::string& text : reply.messages)
        messages[marked.contains(text) ? Urgency::error : Urgency::info].push_back(
            without_key(text));
    for (const auto& [urgency, texts] : messages)
        log.add_some(urgency, project.display_name(), texts);
    if (reply.project_is_down) log.error(project, "The project is down");
    if (reply.has_ended) log.alert(project, "The project has ended, and can be removed");
    std::vector<Notice> notices;
    for (const std::string& text : reply.notices) {
        if (notices.size() == most_notices) break;
        notices.push_back(
            notice_of(Notice::Kind::scheduler, project.display_name(), without_key(text)));
        notices.back().publisher = project.url;
    }
    if (contact.work.empty() && notices.empty()) return;
    log.notices().replace(Notice::Kind::scheduler, project.url, notices);
}

void SchedulerLink::take_preferences(Project& project, const SchedulerReply& reply,
                                     const Account& account_before,
                                     const std::string& venue_before) {
    const bool has_moved = project.user_info.venue != venue_before;
    if (project.account != account_before) {
        log_.note_save(store_.dir().account(project.url),
                       save_account(store_.dir(), project.account));
    }
    if (has_moved || project.account.preferences != account_before.preferences) {
        apply_project_preferences(project);
        runner_.refresh_init_data(project.url);
    }
    // Preferences that were set at an account manager are changed only there.
    const AccountManager& manager = store_.state().account_manager;
    if (manager.is_joined() && same_project(manager.url, inputs_.preferences.source)) return;
    const std::string offered = write_web_preferences(reply.global_preferences, project.url,
                                                      project.scheduler_urls.front());
    // In the manager's name they would keep every other project's out.
    const bool claims_manager =
        manager.is_joined() &&
        same_project(manager.url, read_web_preferences(offered, "").value.source);
    const bool are_new = !claims_manager && settings_.offer_web_preferences(offered, false);
    if (same_project(inputs_.preferences.source, project.url)) {
        store_.edit(Change::setting).venue = project.user_info.venue;
        if (has_moved) settings_.read_preferences();
    }
    if (are_new || has_moved) runner_.refresh_init_data("");
}

void SchedulerLink::take_key(Project& project, const SchedulerReply& reply) {
    if (reply.code_sign_key.empty()) return;
    if (may_replace_key(project.code_sign_key, reply.code_sign_key,
                        reply.code_sign_key_signature)) {
        project.code_sign_key = reply.code_sign_key;
    } else {
        log_.alert(project, "Refused a new signing key, as the old one has not signed it");
    }
}

void SchedulerLink::abort_tasks(const Project& project, const SchedulerReply& reply) {
    const std::set<std::string_view> always{reply.to_abort.begin(), reply.to_abort.end()};
    const std::set<std::string_view> unstarted{reply.to_abort_if_not_started.begin(),
                                               reply.to_abort_if_not_started.end()};
    std::vector<std::string> names;
    for (const Task& task : project.tasks) {
        if (always.contains(task.name) || (task.is_unstarted() && unstarted.contains(task.name)))
            names.push_back(task.name);
    }
    for (const std::string& name : names) {
        runner_.abort({project.url, name}, {code::aborted_by_project, "aborted by the project"});
    }
}

void SchedulerLink::back_off(const Project& project, const std::string& cause,
                             Seconds least_pause) {
    busy_.erase(project.url);
    store_.send(
        SchedulerFailed{project.url, cause, least_pause, inputs_.config.options.retries, chance()});
}

void SchedulerLink::save_credit(const Project& project) {
    XmlWriter out{credit_history_root};
    write_credit_history(out, project);
    const Result<> saved = replace_file(store_.dir().statistics(project.url), out.finish());
    // The next reply writes it again, so a notice would outlast the fault.
    if (!saved) log_.error(project, saved.error());
}

}  // namespace divvy
