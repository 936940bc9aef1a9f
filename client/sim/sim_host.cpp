#include "sim/sim_host.h"

#include <algorithm>

#include "model/base/text.h"
#include "sim/sim_senses.h"
#include "state/gpu/fp64.h"
#include "state/rules/estimates.h"

namespace divvy {
namespace {

constexpr Seconds usual_runtime = std::chrono::hours{1};
constexpr Seconds usual_time_allowed = std::chrono::days{14};

Time last_moment_of(const State& state) {
    Time last = state.uptime.as_of;
    for (const Project& project : state.projects) {
        last = std::max({last, project.rec_time, project.last_contact});
        for (const Task& task : project.tasks)
            last = std::max({last, task.received, task.status().completed});
    }
    return last > Time{} ? last : Time{Seconds{1.8e9}};
}

// Leaves the project as after a restart, with all of its files transferred.
void settle(Project& project, Time start) {
    if (project.account.authenticator.empty()) project.account.authenticator = "simulated";
    for (auto& [name, file] : project.files) file.state = file_state::Uploaded{};
    std::erase_if(project.tasks, [&](const Task& task) {
        return !task.has_work_left() || (task.deadline != Time{} && task.deadline < start);
    });
    for (Task& task : project.tasks) {
        task.state = task_state::Ready{*task.waiting()};
    }
}

bool is_of(const SimApp& sim_app, const AppVersion& version) {
    return sim_app.build.app_name == version.app_name &&
           sim_app.build.plan_class == version.plan_class && sim_app.build.job == version.job;
}

double fastest_known(const Project& project, const AppVersion& version) {
    double fastest = 0;
    if (const AppVersionStats* stats = project.stats_of(version)) {
        for (const auto& [device, speed] : stats->speeds) fastest = std::max(fastest, speed);
    }
    return fastest > 0 ? fastest : version.speed();
}

// As many tasks as its server puts on a card are taken to fill that, unless more is known.
void find_load(SimApp& sim_app, const AppVersion& version, const SimHost& sim) {
    const double usage = std::clamp(version.gpu->count.fraction(), 0.01, 1.0);
    sim_app.usual_count = static_cast<int>(1 / usage + 1e-6);
    sim_app.load = {{1, {usage, usage}}};
    const AppVersionStats* const stats = sim.state.projects[sim_app.project].stats_of(version);
    double best_rate = 0;
    for (const Gpu& gpu : sim.gpus) {
        const auto curve = stats == nullptr || !stats->tunings.contains(gpu.id)
                               ? std::nullopt
                               : measured_curve(stats->tunings.at(gpu.id));
        if (!curve || rate_of(gpu, sim_app.needs_fp64) <= best_rate) continue;
        best_rate = rate_of(gpu, sim_app.needs_fp64);
        sim_app.load = *curve;
        sim_app.runtime = Seconds{sim_app.operations * sim_app.usual_count /
                                  load_of(sim_app.load, sim_app.usual_count).work /
                                  slowness_of(gpu, sim.gpus, sim_app.needs_fp64)};
    }
}

// Infers an app's behaviour from its tasks on hand.
SimApp observed_sim_app(int index, const AppVersion& version, const SimHost& sim) {
    const Project& project = sim.state.projects[index];
    SimApp sim_app{.project = index,
                   .build = {version.app_name, version.plan_class, version.platform,
                             version.version_num, version.job},
                   .resource = version.resource(),
                   .needs_fp64 = needs_fp64(project, version, sim.config.policy)};
    int count = 0;
    for (const Task& task : project.tasks) {
        const AppVersion* const own = project.version_of(task);
        if (own == nullptr || !is_of(sim_app, *own)) continue;
        ++count;
        sim_app.operations += task.demand.operations;
        sim_app.memory_bound = std::max(sim_app.memory_bound, task.demand.memory);
        if (task.progress() != nullptr)
            sim_app.memory = std::max(sim_app.memory, task.progress()->peak_memory);
        if (task.received != Time{})
            sim_app.time_allowed = std::max(sim_app.time_allowed, task.deadline - task.received);
    }
    sim_app.is_sent = count > 0;
    sim_app.operations = sim_app.operations > 0 ? sim_app.operations / count
                                                : version.speed() * usual_runtime.count();
    sim_app.runtime = Seconds{sim_app.operations / fastest_known(project, version)};
    if (version.gpu) find_load(sim_app, version, sim);
    if (sim_app.time_allowed <= Seconds{0}) sim_app.time_allowed = usual_time_allowed;
    return sim_app;
}

// One for each app and plan class, by its newest version, and one for each kind of job.
void observe(int index, SimHost& sim) {
    const Project& project = sim.state.projects[index];
    for (const AppVersion* version : project.all_versions()) {
        if (version->job.is_stated() ||
            project.version_of(Build{version->app_name, version->plan_class}) == version)
            sim.sim_apps.push_back(observed_sim_app(index, *version, sim));
    }
}

bool describes(const AppDescription& app, const AppVersion& version) {
    return app.name == version.app_name &&
           app.plan_class.value_or(version.plan_class) == version.plan_class &&
           app.gpu_type.value_or(version.resource()) == version.resource() &&
           (version.gpu || !app.gpus);
}

Result<> add_version(Project& project, const AppDescription& app, const SimHost& sim) {
    AppVersion version{.app_name = app.name, .version_num = 1, .platform = sim.state.host.platform};
    if (app.gpus || app.gpu_type) {
        const auto is_other = [&](const Gpu& gpu) { return gpu.type != sim.gpus.front().type; };
        if (!app.gpu_type && (sim.gpus.empty() || std::ranges::any_of(sim.gpus, is_other))) {
            return failure("the app {} needs a <gpu_type>, as the computer has {}", app.name,
                           sim.gpus.empty() ? "no GPU" : "several");
        }
        version.gpu = GpuUse{app.gpu_type ? *app.gpu_type : sim.gpus.front().type, Share::whole()};
        version.cpus = 0.1;
    }
    version.plan_class = app.plan_class.value_or(version.gpu ? lower_case(version.gpu->type) : "");
    if (project.version_of(Build{app.name, version.plan_class}) != nullptr) {
        return failure("the app {} needs a <plan_class> of its own here", app.name);
    }
    if (project.app(app.name) == nullptr) project.apps.push_back({.name = app.name});
    project.versions.push_back(version);
    return {};
}

Result<> describe_versions(Project& project, const AppDescription& app, const SimHost& sim) {
    const auto is_described = [&](const AppVersion& version) { return describes(app, version); };
    if (std::ranges::none_of(project.versions, is_described)) {
        if (Result<> added = add_version(project, app, sim); !added) return added;
    }
    for (AppVersion& version : project.versions) {
        if (!is_described(version)) continue;
        version.cpus = app.cpus.value_or(version.cpus);
        version.gpu_memory = app.gpu_memory.value_or(version.gpu_memory);
        if (version.gpu) version.gpu->count = app.gpus.value_or(version.gpu->count);
    }
    for (App& record : project.apps) {
        if (record.name == app.name)
            record.non_cpu_intensive = app.non_cpu_intensive.value_or(record.non_cpu_intensive);
    }
    return {};
}

void describe_sim_app(SimApp& sim_app, const AppDescription& app, const AppVersion& version) {
    const bool has_tasks = sim_app.is_sent;
    sim_app.runtime = app.runtime.value_or(sim_app.runtime);
    if (app.estimate || !has_tasks) {
        sim_app.operations = version.speed() * app.estimate.value_or(sim_app.runtime).count();
    }
    if (app.memory) sim_app.memory = sim_app.memory_bound = *app.memory;
    if (app.busy) sim_app.load = {{1, {app.busy->fraction(), 1}}};
    sim_app.gpu_memory = app.used_gpu_memory;
    sim_app.least_mixed = app.least_mixed;
    sim_app.most_mixed = app.most_mixed ? app.most_mixed : app.least_mixed;
    sim_app.spread = app.spread.fraction();
    sim_app.checkpoint_interval = app.checkpoint_interval;
    sim_app.time_allowed = app.time_allowed.value_or(sim_app.time_allowed);
    sim_app.credit = app.credit;
    sim_app.cpu_use = app.cpu_use;
    sim_app.needs_fp64 = app.needs_fp64.value_or(sim_app.needs_fp64);
    sim_app.is_sent = app.is_sent.value_or(true);
}

void queue_tasks(Project& project, const SimApp& sim_app, const AppDescription& app, Time now) {
    if (app.queued > 0) project.host_id = std::max(project.host_id, 1);
    for (int i = 0; i < app.queued; ++i) {
        auto [workunit, task] =
            new_task(sim_app, fmt::format("{}_queued_{}", app.name, project.tasks.size()), now);
        if (!app.done.is_zero()) {
            const Effort effort{.elapsed = sim_app.runtime * app.done.fraction(),
                                .fraction_done = app.done.fraction()};
            task.waiting()->progress = Progress{.current = effort, .checkpoint = effort};
        }
        project.workunits.emplace(workunit.name, workunit);
        project.link(project.tasks.emplace_back(std::move(task)));
    }
}

Result<> describe_projects(SimHost& sim, const Situation& situation) {
    for (const ProjectDescription& described : situation.projects) {
        Project* project = sim.state.project(described.url);
        if (project == nullptr) {
            project = &sim.state.projects.emplace_back(Project{.url = described.url});
        }
        project->name = described.name.value_or(project->name);
        project->resource_share = described.resource_share.value_or(project->resource_share);
        for (const AppDescription& app : described.apps) {
            const Result<> done = describe_versions(*project, app, sim);
            if (!done) return failure("{}:{}: {}", situation.file, app.line, done.error());
        }
    }
    for (const Event& event : situation.events) {
        if (event.url.empty() || sim.state.project(event.url) != nullptr) continue;
        return failure("{}:{}: there is no project at {}", situation.file, event.line, event.url);
    }
    return {};
}

// Returns whether the situation describes any of the project's apps.
bool describe_sim_apps(int index, std::span<SimApp> sim_apps, const Situation& situation,
                       SimHost& sim) {
    Project& project = sim.state.projects[index];
    bool is_described = false;
    for (const ProjectDescription& described : situation.projects) {
        if (sim.state.project(described.url) != &project) continue;
        for (const AppDescription& app : described.apps) {
            bool is_queued = false;
            for (SimApp& sim_app : sim_apps) {
                const AppVersion& version = *project.version_of(sim_app.build);
                if (!describes(app, version)) continue;
                describe_sim_app(sim_app, app, version);
                if (!std::exchange(is_queued, true)) queue_tasks(project, sim_app, app, sim.start);
                std::erase(project.resources_without_apps, sim_app.resource);
            }
            is_described = true;
        }
    }
    return is_described;
}

// The apps that came last are the likeliest to be current.
void guess_supply(const Project& project, std::span<SimApp> sim_apps, SimHost& sim) {
    if (sim_apps.empty()) {
        sim.assumptions.push_back(
            fmt::format("No app of {} is known, so it sends nothing.", project.display_name()));
    }
    for (auto sim_app = sim_apps.rbegin(); sim_app != sim_apps.rend(); ++sim_app) {
        const auto supplies = [&](const SimApp& each) {
            return each.is_sent && each.resource == sim_app->resource;
        };
        if (std::ranges::any_of(sim_apps, supplies)) continue;
        sim_app->is_sent = true;
        sim.assumptions.push_back(
            fmt::format("{} has no {} task on hand, so it is taken to send {} in tasks of {}.",
                        project.display_name(), sim_app->resource, sim_app->build.app_name,
                        duration_phrase(sim_app->runtime)));
    }
}

void note_suspend_reasons(SimHost& sim) {
    const auto note = [&](bool is_so, const std::string& what) {
        if (is_so) sim.assumptions.push_back(what + ", and stays so.");
    };
    note(sim.state.run_mode.lasting == Mode::off, "Computing is suspended");
    note(sim.state.gpu_mode.lasting == Mode::off, "GPU computing is suspended");
    note(sim.state.network_mode.lasting == Mode::off, "The network is suspended");
    for (const Project& project : sim.state.projects) {
        note(project.suspended, project.display_name() + " is suspended");
        note(project.no_new_work, project.display_name() + " is set to get no new tasks");
    }
}

}  // namespace

const SimApp* SimHost::sim_app_of(const Project& project, const Task& task) const {
    const AppVersion* const version = project.version_of(task);
    const auto found = std::ranges::find_if(sim_apps, [&](const SimApp& each) {
        return version != nullptr && &state.projects[each.project] == &project &&
               is_of(each, *version);
    });
    return found == sim_apps.end() ? nullptr : &*found;
}

Result<> make_sim_host(SimHost& sim, const Situation& situation) {
    State& state = sim.state;
    sim.start = state.started = state.uptime.as_of = last_moment_of(state);
    if (state.uptime.first_start == Time{}) state.uptime.first_start = sim.start;
    sim.events = situation.events;
    state.host.cpus = situation.cpus.value_or(state.host.cpus);
    state.host.cpu_flops = situation.cpu_flops.value_or(state.host.cpu_flops);
    state.host.memory = situation.memory.value_or(state.host.memory);
    if (Result<> described = describe_projects(sim, situation); !described) return described;
    for (int index = 0; index < std::ssize(state.projects); ++index) {
        settle(state.projects[index], sim.start);
        const std::size_t first = sim.sim_apps.size();
        observe(index, sim);
        const std::span<SimApp> sim_apps = std::span{sim.sim_apps}.subspan(first);
        if (!describe_sim_apps(index, sim_apps, situation, sim))
            guess_supply(state.projects[index], sim_apps, sim);
    }
    note_suspend_reasons(sim);
    equip_with_sensors(sim, situation);
    return {};
}

double slowness_of(const Gpu& gpu, std::span<const Gpu> all, bool fp64) {
    double best = 0;
    for (const Gpu& other : all) {
        if (other.type == gpu.type && !(fp64 && other.has_fp64() == false))
            best = std::max(best, rate_of(other, fp64));
    }
    return std::max(1.0, best / rate_of(gpu, fp64));
}

std::pair<Workunit, Task> new_task(const SimApp& sim_app, const std::string& name, Time now) {
    return {{.name = name,
             .app_name = sim_app.build.app_name,
             .fpops_estimate = sim_app.operations,
             .memory_bound = sim_app.memory_bound,
             .overrides = sim_app.build.job.is_stated() ? Boxed{JobOverrides{sim_app.build.job}}
                                                        : Boxed<JobOverrides>{}},
            {.deadline = now + sim_app.time_allowed,
             .received = now,
             .state = task_state::Ready{},
             .name = name,
             .workunit_name = name,
             .platform = sim_app.build.platform,
             .version_num = sim_app.build.version_num,
             .plan_class = sim_app.build.plan_class}};
}

}  // namespace divvy
