#include "daemon/daemon.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "daemon/core/proxy.h"
#include "daemon/projects/projects.h"
#include "daemon/tasks/task_end.h"
#include "host/computer/host_facts.h"
#include "host/process/strays.h"
#include "host/system/memory.h"
#include "model/base/boinc_codes.h"
#include "model/base/text.h"
#include "model/base/version.h"
#include "plan/gpu/gpu_report.h"
#include "plan/limits/suspend_reasons.h"
#include "plan/schedule/make_plan.h"
#include "state/clock_jumps.h"
#include "state/rules/traffic.h"
#include "wire/records/crypto.h"

namespace divvy {
namespace {

constexpr Seconds shutdown_grace{10};
constexpr Seconds last_reports_patience{60};
constexpr Seconds old_keeper_patience{5};

std::string user_agent(const DataDir& dir) {
    Host host;
    refresh_host(host, dir.root());
    return fmt::format("BOINC client ({} {})", host.platform, boinc_version);
}

}  // namespace

Daemon::Daemon(EventLoop& loop, Log& log, const DataDir& dir, std::vector<Device> devices,
               std::function<void(Config&)> adjust)
    : context_{loop, log, dir, [this] { note_change(); }, [this] { note_small_change(); }},
      replan_timer_{loop},
      small_change_timer_{loop},
      store_{context_},
      settings_{context_, std::move(devices), std::move(adjust)},
      devices_{context_, settings_},
      enforcer_{context_},
      watchdog_{context_, enforcer_},
      host_monitor_{context_, store_},
      desktop_{context_, enforcer_},
      runner_{context_, store_, enforcer_, watchdog_, devices_},
      http_{loop, user_agent(dir), [this](const Traffic& traffic) { note_traffic(traffic); }},
      transfers_{context_, store_, http_},
      feeds_{context_, http_},
      schedulers_{context_, store_, settings_, runner_, feeds_, http_},
      project_ops_{context_, {store_, runner_, watchdog_, transfers_, schedulers_, feeds_}},
      account_manager_{context_, store_, settings_, project_ops_, feeds_, http_} {
    store_.disk().on_recovery = [this] { runner_.finish_leftovers(); };
}

Result<> Daemon::load() {
    Result<> ready = make_folder(context_.dir.slots());
    if (ready) ready = make_folder(context_.dir.projects());
    if (ready) ready = store_.load();
    if (ready) ready = store_.load_hangs();
    if (ready) ready = store_.load_retries();
    if (!ready) return ready;
    Host& host = context_.state.host;
    refresh_host(host, context_.dir.root());
    if (host.cpid.empty()) host.cpid = random_token();
    load_projects(context_);
    account_manager_.load();
    feeds_.load();
    return store_.load_gpu_history().and_then([&] { return store_.load_version_stats(); });
}

Result<> Daemon::start(int rpc_port) {
    if (Result<> loaded = load(); !loaded) return loaded;
    context_.state.started = wall_clock();
    Uptime& uptime = context_.state.uptime;
    if (uptime.first_start == Time{}) uptime.first_start = wall_clock();
    uptime.previous_session = std::exchange(uptime.session, {}).on;
    record_uptime(uptime, Activity::off, wall_clock());
    settings_.read_preferences();
    settings_.read_all();
    if (const Result<> listening = enforcer_.renderers().listen(rpc_port); !listening)
        context_.log.info(listening.error());
    if (!await_old_keepers(context_.dir.slots(), old_keeper_patience)) {
        context_.log.alert("A task of an earlier client is still running");
    }
    kill_strays(entries_of(context_.dir.slots()));
    recover_slots(context_);
    repair_state(context_);
    if (const auto account = account_to_init(context_);
        account && !account->authenticator.empty()) {
        if (const Result<> attached = attach_project(context_, *account); !attached) {
            context_.log.alert(attached.error());
        }
        account_to_init(context_);
    }
    store_.save_after_loading();
    runner_.finish_leftovers();
    give_back_free_memory();
    if (context_.state.projects.empty()) {
        context_.log.info("This computer is not attached to any projects");
    }
    context_.changed();
    return {};
}

void Daemon::note_change() {
    if (!std::exchange(has_changed_, true)) replan_timer_.after(Seconds{0}, [this] { replan(); });
}

void Daemon::note_small_change() {
    constexpr int rest_for_each_plan = 50;
    if (small_change_timer_.is_set()) return;
    small_change_timer_.after(std::min(rest_for_each_plan * plan_cost_, Seconds{1}),
                              context_.changed);
}

void Daemon::note_clock_jump() {
    constexpr Seconds least_jump{5};
    const Time booted = boot_moment();
    const Seconds jump = booted - std::exchange(booted_, booted);
    if (std::chrono::abs(jump) < least_jump) return;
    context_.log.info(jump < Seconds{0} ? "The clock was set back by " + duration_phrase(-jump)
                                        : "The computer slept, or its clock was set ahead, for " +
                                              duration_phrase(jump));
    follow_clock_jump(context_.state, jump, wall_clock());
    runner_.follow_clock_jump(jump);
}

void Daemon::replan() {
    const Seconds began = steady_clock();
    has_changed_ = false;
    small_change_timer_.cancel();
    note_clock_jump();
    note_uptime();
    project_ops_.follow_moves();
    if (is_shutting_down_) return wind_up();
    advance_all_tasks();
    project_ops_.detach_finished(false);
    host_monitor_.keep_up();
    devices_.keep_up();
    desktop_.keep_up();
    const std::vector<Run> runs = runner_.runs();
    runner_.account();
    const World world = context_.world(runs);
    const Forecast ahead = forecast(world);
    plan_ = make_plan(world, ahead);
    const FetchPlan fetch = plan_fetch(world, ahead);
    note_suspend_reasons(world);

    const std::vector<Step> steps = reconcile(plan_, world);
    if (const auto reason = reason_to_exit(world, steps, runner_.milestones())) {
        context_.log.info("Exiting because " + *reason);
        return shut_down();
    }
    runner_.apply(steps, plan_);
    const Time next = std::min({plan_.valid_until, use_network(fetch),
                                next_exit(context_.config.options, runner_.milestones())});
    plan_cost_ = steady_clock() - began;
    ++revision_;
    if (on_plan) on_plan();
    if (context_.config.options.exit_when_idle && has_nothing_to_do()) {
        context_.log.info("Exiting because there are no more tasks");
        shut_down();
    }
    if (!has_changed_) replan_timer_.after(next - wall_clock(), [this] { replan(); });
}

void Daemon::wind_up() {
    if (!runner_.is_idle() || context_.loop.has_background_work()) return;
    if (context_.config.options.abort_jobs_on_exit && !reports_end_) {
        reports_end_ = steady_clock() + last_reports_patience;
        for (const Project& project : context_.state.projects) {
            if (project.tasks.empty() || project.account.authenticator.empty()) continue;
            schedulers_.cancel(project);
            schedulers_.contact({.project_url = project.url, .reason = ContactReason::results_due});
        }
    }
    if (!schedulers_.is_idle() && steady_clock() < reports_end_) {
        return replan_timer_.after(*reports_end_ - steady_clock(), [this] { replan(); });
    }
    if (const Result<> saved = store_.save(); !saved)
        context_.log.alert("The state is not saved: " + saved.error());
    store_.save_gpu_history();
    context_.loop.stop();
}

// Says when more will be due.
Time Daemon::use_network(const FetchPlan& fetch) {
    HttpOptions options = context_.config.options.http;
    options.proxy = proxy_in_force(context_);
    http_.set_options(options);
    http_.limit_rates({context_.preferences.upload_rate, context_.preferences.download_rate});
    const Time next = std::min({fetch.valid_until, transfers_.start_due(), feeds_.poll_due()});
    if (!host_monitor_.is_complete()) return next;
    for (const Contact& contact : fetch.contacts) schedulers_.contact(contact);
    return std::min(next, account_manager_.contact_due());
}

void Daemon::note_traffic(const Traffic& traffic) {
    if (traffic.up + traffic.down == Bytes{}) return;
    record_traffic(context_.state, traffic, wall_clock());
    store_.save_soon();
    if (has_network_ && is_over_quota(context_.state, context_.preferences, wall_clock()) &&
        !may_use_network(context_.world())) {
        context_.changed();
    }
}

void Daemon::note_suspend_reasons(const World& world) {
    SuspendReasons suspensions = suspend_reasons_in(world);
    if (world.state.network_mode.is_off(world.now))
        suspensions.network = wait::Postponed{"user request"};
    if (suspensions.computing) suspensions.gpus = suspend_reasons_.gpus;
    for (const auto& [activity, member] : {std::pair{"computation", &SuspendReasons::computing},
                                           {"GPU computation", &SuspendReasons::gpus},
                                           {"network activity", &SuspendReasons::network}}) {
        const std::optional<Wait>& suspension = suspensions.*member;
        if (suspension.has_value() == (suspend_reasons_.*member).has_value()) continue;
        context_.log.info(suspension
                              ? fmt::format("Suspending {} - {}", activity, describe(*suspension))
                              : fmt::format("Resuming {}", activity));
    }
    suspend_reasons_ = suspensions;
    activity_ = activity_in(world);
    has_network_ = may_use_network(world);
}

// The steady clock stands still while the computer sleeps.
void Daemon::note_uptime() {
    Uptime& uptime = context_.state.uptime;
    const Seconds awake = steady_clock() - std::exchange(uptime_noted_at_, steady_clock());
    record_uptime(uptime, activity_, std::min(wall_clock(), uptime.as_of + awake), has_network_);
    record_uptime(uptime, Activity::off, wall_clock());
}

void Daemon::advance_all_tasks() {
    for (Project& project : context_.state.projects) {
        for (const Task* task : advance_tasks(project, wall_clock())) {
            if (task->exit_status != 0) {
                context_.log.info(project, fmt::format("Task {} failed with status {}", task->name,
                                                       task->exit_status));
            }
            store_.record(project, *task, Durability::cached);
        }
    }
}

bool Daemon::has_nothing_to_do() const {
    return host_monitor_.is_complete() && schedulers_.is_idle() &&
           std::ranges::all_of(context_.state.projects,
                               [](const Project& project) { return project.tasks.empty(); });
}

void Daemon::shut_down() {
    context_.changed();
    if (std::exchange(is_shutting_down_, true)) {
        reports_end_ = Seconds{};
        return runner_.kill_all();
    }
    context_.log.info("Exiting");
    transfers_.start_no_more();
    for (const Project& project : context_.state.projects) {
        for (const Task& task : project.tasks) {
            if (!context_.config.options.abort_jobs_on_exit || !task.has_work_left()) continue;
            runner_.abort(project.id_of(task),
                          {code::client_exiting, "aborted as the client exits"});
        }
    }
    runner_.quit_all(shutdown_grace);
}

const Plan& Daemon::plan() {
    if (has_changed_ && !is_shutting_down_) replan();
    return plan_;
}

std::vector<GpuReport> Daemon::gpu_reports() {
    const Plan& current = plan();
    std::vector<GpuReport> reports;
    for (const Gpu& gpu : context_.gpus) {
        reports.push_back(describe_gpu(gpu, current, context_.state, context_.config.policy));
        runner_.complete(reports.back());
        reports.back().has_renderer = context_.desktop.has_renderer &&
                                      context_.config.policy.settings_for(gpu).desktop_fps != 0.0;
    }
    return reports;
}

std::vector<GpuReport> Daemon::gpu_reports_under(const Config& config) const {
    const std::vector<Gpu> gpus = settings_.gpus_under(config);
    const World world{context_.state, config,          context_.preferences, gpus, {},
                      wall_clock(),   context_.desktop};
    const Plan preview = make_plan(world, forecast(world));
    std::vector<GpuReport> reports;
    reports.reserve(gpus.size());
    for (const Gpu& gpu : gpus)
        reports.push_back(describe_gpu(gpu, preview, context_.state, config.policy));
    return reports;
}

}  // namespace divvy
