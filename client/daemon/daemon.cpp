#include "daemon/daemon.h"

#include <algorithm>

#include "daemon/clock.h"
#include "daemon/projects.h"
#include "daemon/task_end.h"
#include "host/host_facts.h"
#include "model/version.h"
#include "plan/fetch.h"
#include "plan/gpu_report.h"
#include "plan/holds.h"
#include "plan/make_plan.h"
#include "wire/crypto.h"

namespace divvy {
namespace {

constexpr Seconds shutdown_grace{10};
constexpr Seconds old_keeper_patience{5};

std::string user_agent(const DataDir& dir) {
    Host host;
    refresh_host(host, dir.root());
    return fmt::format("BOINC client ({} {})", host.platform, boinc_version);
}

}  // namespace

Daemon::Daemon(EventLoop& loop, Log& log, const DataDir& dir, std::vector<Device> devices,
               std::function<void(Config&)> adjust)
    : context_{loop, log, dir, [this] { note_change(); }},
      replan_timer_{loop},
      store_{context_},
      settings_{context_, std::move(devices), std::move(adjust)},
      enforcer_{context_},
      watchdog_{context_, enforcer_},
      desktop_{context_, enforcer_},
      runner_{context_, store_, enforcer_, watchdog_},
      http_{loop, user_agent(dir)},
      transfers_{context_, store_, http_},
      schedulers_{context_, store_, runner_, http_} {}

Result<> Daemon::start(int rpc_port) {
    Result<> ready = make_folder(context_.dir.slots());
    if (ready) ready = make_folder(context_.dir.projects());
    if (ready) ready = store_.load();
    if (ready) ready = watchdog_.load();
    if (!ready) return ready;
    Host& host = context_.state.host;
    refresh_host(host, context_.dir.root());
    if (host.cpid.empty()) host.cpid = random_token();

    load_projects(context_);
    ready = store_.load_lessons();
    if (!ready) return ready;
    context_.state.started = wall_clock();
    record_uptime(context_.state.uptime, Activity::off, wall_clock());
    settings_.read_preferences();
    settings_.read_all();
    if (const Result<> listening = enforcer_.renderers().listen(rpc_port); !listening)
        context_.log.info(listening.error());
    if (!await_old_keepers(context_.dir.slots(), old_keeper_patience)) {
        context_.log.alert("A task of an earlier client is still running");
    }
    recover_slots(context_);
    ready = store_.save();
    if (!ready) return ready;
    conclude_finished_tasks(context_, store_);
    if (context_.state.projects.empty()) {
        context_.log.info("This computer is not attached to any projects");
    }
    context_.changed();
    return {};
}

void Daemon::note_change() {
    if (!std::exchange(has_changed_, true)) replan_timer_.after(Seconds{0}, [this] { replan(); });
}

void Daemon::replan() {
    has_changed_ = false;
    note_uptime();
    if (is_shutting_down_) {
        if (!runner_.is_idle()) return;
        store_.save_or_log();
        return context_.loop.stop();
    }
    advance_all_tasks();
    desktop_.keep_up();
    const std::vector<Run> runs = runner_.runs();
    runner_.account();
    const World world = context_.world(runs);
    const Forecast ahead = forecast(world);
    plan_ = make_plan(world, ahead);
    const FetchPlan fetch = plan_fetch(world, ahead);
    activity_ = activity_in(world);

    runner_.apply(reconcile(plan_, world), plan_);
    for (const Contact& contact : fetch.contacts) schedulers_.contact(contact);
    const Time next = std::min({plan_.valid_until, fetch.valid_until, transfers_.start_due()});

    if (context_.config.options.exit_when_idle && has_nothing_to_do()) {
        context_.log.info("Exiting because there are no more tasks");
        shut_down();
    }
    if (!has_changed_) replan_timer_.after(next - wall_clock(), [this] { replan(); });
}

// The steady clock stands still while the computer sleeps.
void Daemon::note_uptime() {
    Uptime& uptime = context_.state.uptime;
    const Seconds awake = steady_clock() - std::exchange(uptime_noted_at_, steady_clock());
    record_uptime(uptime, activity_, std::min(wall_clock(), uptime.as_of + awake));
    record_uptime(uptime, Activity::off, wall_clock());
}

void Daemon::advance_all_tasks() {
    for (Project& project : context_.state.projects) {
        for (const Task* task : advance_tasks(project, wall_clock())) {
            if (task->exit_status != 0) {
                context_.log.info(project, fmt::format("Task {} failed with status {}", task->name,
                                                       task->exit_status));
            }
            store_.record(project, *task);
        }
    }
}

bool Daemon::has_nothing_to_do() const {
    return schedulers_.is_idle() &&
           std::ranges::all_of(context_.state.projects,
                               [](const Project& project) { return project.tasks.empty(); });
}

void Daemon::shut_down() {
    if (std::exchange(is_shutting_down_, true)) return runner_.kill_all();
    context_.log.info("Exiting");
    runner_.quit_all(shutdown_grace);
    context_.changed();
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

}  // namespace divvy
