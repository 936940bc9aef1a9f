#include "sim/sim_host.h"

#include <algorithm>

#include "model/base/text.h"
#include "state/gpu/fp64.h"

namespace divvy {
namespace {

constexpr Seconds usual_runtime = std::chrono::hours{1};
constexpr Seconds usual_time_allowed = std::chrono::days{14};

Time last_moment_of(const State& state) {
    Time last = state.uptime.as_of;
    for (const Project& project : state.projects) {
        last = std::max({last, project.recent_work_time, project.last_contact});
        for (const Task& task : project.tasks)
            last = std::max({last, task.received, task.completed});
    }
    return last > Time{} ? last : Time{Seconds{1.8e9}};
}

// As after a restart, and with nothing left to move.
void settle(Project& project, Time start) {
    if (project.account.authenticator.empty()) project.account.authenticator = "simulated";
    for (auto& [name, file] : project.files) {
        file.status = file_present;
        file.uploaded = true;
    }
    std::erase_if(project.tasks, [&](const Task& task) {
        return !task.has_work_left() || (task.deadline != Time{} && task.deadline < start);
    });
    for (Task& task : project.tasks) {
        task.state = TaskState::ready;
        if (task.progress) task.progress->current = task.progress->checkpoint;
    }
}

bool is_of(const Conduct& conduct, const AppVersion& version) {
    return conduct.build.app_name == version.app_name &&
           conduct.build.plan_class == version.plan_class;
}

double fastest_known(const Project& project, const AppVersion& version) {
    double fastest = 0;
    if (const Lesson* lesson = project.lesson_on(version)) {
        for (const auto& [device, speed] : lesson->speeds) fastest = std::max(fastest, speed);
    }
    return fastest > 0 ? fastest : version.speed();
}

// By the tasks on hand.
Conduct observed_conduct(int index, const AppVersion& version, const Stage& stage) {
    const Project& project = stage.state.projects[index];
    Conduct conduct{
        .project = index,
        .build = {version.app_name, version.plan_class, version.platform, version.version_num},
        .resource = version.resource(),
        .needs_fp64 = needs_fp64(project, version, stage.config.policy)};
    int count = 0;
    for (const Task& task : project.tasks) {
        const AppVersion* const own = project.version_of(task);
        if (own == nullptr || !is_of(conduct, *own)) continue;
        ++count;
        conduct.operations += task.demand.operations;
        conduct.memory_bound = std::max(conduct.memory_bound, task.demand.memory);
        if (task.progress) conduct.memory = std::max(conduct.memory, task.progress->peak_memory);
        if (task.received != Time{})
            conduct.time_allowed = std::max(conduct.time_allowed, task.deadline - task.received);
    }
    conduct.is_sent = count > 0;
    conduct.operations = conduct.operations > 0 ? conduct.operations / count
                                                : version.speed() * usual_runtime.count();
    conduct.runtime = Seconds{conduct.operations / fastest_known(project, version)};
    if (conduct.time_allowed <= Seconds{0}) conduct.time_allowed = usual_time_allowed;
    return conduct;
}

// One for each app and plan class, by its newest version.
void observe(int index, Stage& stage) {
    const Project& project = stage.state.projects[index];
    for (const AppVersion& version : project.versions) {
        if (project.version_of(Build{version.app_name, version.plan_class}) != &version) continue;
        stage.conducts.push_back(observed_conduct(index, version, stage));
    }
}

bool describes(const AppDescription& app, const AppVersion& version) {
    return app.name == version.app_name &&
           app.plan_class.value_or(version.plan_class) == version.plan_class &&
           app.gpu_type.value_or(version.resource()) == version.resource() &&
           (version.gpu || !app.gpus);
}

Result<> add_version(Project& project, const AppDescription& app, const Stage& stage) {
    AppVersion version{
        .app_name = app.name, .version_num = 1, .platform = stage.state.host.platform};
    if (app.gpus || app.gpu_type) {
        const auto is_other = [&](const Gpu& gpu) { return gpu.type != stage.gpus.front().type; };
        if (!app.gpu_type && (stage.gpus.empty() || std::ranges::any_of(stage.gpus, is_other))) {
            return failure("the app {} needs a <gpu_type>, as the computer has {}", app.name,
                           stage.gpus.empty() ? "no GPU" : "several");
        }
        version.gpu =
            GpuUse{app.gpu_type ? *app.gpu_type : stage.gpus.front().type, Share::whole()};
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

Result<> describe_versions(Project& project, const AppDescription& app, const Stage& stage) {
    const auto is_described = [&](const AppVersion& version) { return describes(app, version); };
    if (std::ranges::none_of(project.versions, is_described)) {
        if (Result<> added = add_version(project, app, stage); !added) return added;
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

void describe_conduct(Conduct& conduct, const AppDescription& app, const AppVersion& version) {
    const bool has_tasks = conduct.is_sent;
    conduct.runtime = app.runtime.value_or(conduct.runtime);
    if (app.estimate || !has_tasks) {
        conduct.operations = version.speed() * app.estimate.value_or(conduct.runtime).count();
    }
    if (app.memory) conduct.memory = conduct.memory_bound = *app.memory;
    conduct.least_mixed = app.least_mixed;
    conduct.most_mixed = app.most_mixed ? app.most_mixed : app.least_mixed;
    conduct.spread = app.spread.fraction();
    conduct.checkpoint_interval = app.checkpoint_interval;
    conduct.time_allowed = app.time_allowed.value_or(conduct.time_allowed);
    conduct.credit = app.credit;
    conduct.cpu_use = app.cpu_use;
    conduct.needs_fp64 = app.needs_fp64.value_or(conduct.needs_fp64);
    conduct.is_sent = app.is_sent.value_or(true);
}

void queue_tasks(Project& project, const Conduct& conduct, const AppDescription& app, Time now) {
    if (app.queued > 0) project.host_id = std::max(project.host_id, 1);
    for (int i = 0; i < app.queued; ++i) {
        auto [workunit, task] =
            new_task(conduct, fmt::format("{}_queued_{}", app.name, project.tasks.size()), now);
        if (!app.done.is_zero()) {
            const Effort effort{.elapsed = conduct.runtime * app.done.fraction(),
                                .fraction_done = app.done.fraction()};
            task.progress = Progress{.current = effort, .checkpoint = effort};
        }
        project.workunits.emplace(workunit.name, workunit);
        project.link(project.tasks.emplace_back(std::move(task)));
    }
}

Result<> describe_projects(Stage& stage, const Situation& situation) {
    for (const ProjectDescription& described : situation.projects) {
        Project* project = stage.state.project(described.url);
        if (project == nullptr) {
            project = &stage.state.projects.emplace_back(Project{.url = described.url});
        }
        project->name = described.name.value_or(project->name);
        project->resource_share = described.resource_share.value_or(project->resource_share);
        for (const AppDescription& app : described.apps) {
            const Result<> done = describe_versions(*project, app, stage);
            if (!done) return failure("{}:{}: {}", situation.file, app.line, done.error());
        }
    }
    for (const Event& event : situation.events) {
        if (event.url.empty() || stage.state.project(event.url) != nullptr) continue;
        return failure("{}:{}: there is no project at {}", situation.file, event.line, event.url);
    }
    return {};
}

// Says whether the situation has any word on the project's apps.
bool describe_conducts(int index, std::span<Conduct> conducts, const Situation& situation,
                       Stage& stage) {
    Project& project = stage.state.projects[index];
    bool is_described = false;
    for (const ProjectDescription& described : situation.projects) {
        if (stage.state.project(described.url) != &project) continue;
        for (const AppDescription& app : described.apps) {
            bool is_queued = false;
            for (Conduct& conduct : conducts) {
                const AppVersion& version = *project.version_of(conduct.build);
                if (!describes(app, version)) continue;
                describe_conduct(conduct, app, version);
                if (!std::exchange(is_queued, true))
                    queue_tasks(project, conduct, app, stage.start);
                std::erase(project.resources_without_apps, conduct.resource);
            }
            is_described = true;
        }
    }
    return is_described;
}

// The apps that came last are the likeliest to be current.
void guess_supply(const Project& project, std::span<Conduct> conducts, Stage& stage) {
    if (conducts.empty()) {
        stage.assumptions.push_back(
            fmt::format("No app of {} is known, so it sends nothing.", project.display_name()));
    }
    for (auto conduct = conducts.rbegin(); conduct != conducts.rend(); ++conduct) {
        const auto supplies = [&](const Conduct& each) {
            return each.is_sent && each.resource == conduct->resource;
        };
        if (std::ranges::any_of(conducts, supplies)) continue;
        conduct->is_sent = true;
        stage.assumptions.push_back(
            fmt::format("{} has no {} task on hand, so it is taken to send {} in tasks of {}.",
                        project.display_name(), conduct->resource, conduct->build.app_name,
                        duration_phrase(conduct->runtime)));
    }
}

void note_holds(Stage& stage) {
    const auto note = [&](bool is_so, const std::string& what) {
        if (is_so) stage.assumptions.push_back(what + ", and stays so.");
    };
    note(stage.state.run_mode.lasting == Mode::off, "Computing is suspended");
    note(stage.state.gpu_mode.lasting == Mode::off, "GPU computing is suspended");
    note(stage.state.network_mode.lasting == Mode::off, "The network is suspended");
    for (const Project& project : stage.state.projects) {
        note(project.suspended, project.display_name() + " is suspended");
        note(project.no_new_work, project.display_name() + " is set to get no new tasks");
    }
}

}  // namespace

const Conduct* Stage::conduct_of(const Project& project, const Task& task) const {
    const AppVersion* const version = project.version_of(task);
    const auto found = std::ranges::find_if(conducts, [&](const Conduct& each) {
        return version != nullptr && &state.projects[each.project] == &project &&
               is_of(each, *version);
    });
    return found == conducts.end() ? nullptr : &*found;
}

Result<> set_stage(Stage& stage, const Situation& situation) {
    State& state = stage.state;
    stage.start = state.started = state.uptime.as_of = last_moment_of(state);
    stage.events = situation.events;
    state.host.cpus = situation.cpus.value_or(state.host.cpus);
    state.host.cpu_flops = situation.cpu_flops.value_or(state.host.cpu_flops);
    state.host.memory = situation.memory.value_or(state.host.memory);
    if (Result<> described = describe_projects(stage, situation); !described) return described;
    for (int index = 0; index < std::ssize(state.projects); ++index) {
        settle(state.projects[index], stage.start);
        const std::size_t first = stage.conducts.size();
        observe(index, stage);
        const std::span<Conduct> conducts = std::span{stage.conducts}.subspan(first);
        if (!describe_conducts(index, conducts, situation, stage))
            guess_supply(state.projects[index], conducts, stage);
    }
    note_holds(stage);
    return {};
}

std::pair<Workunit, Task> new_task(const Conduct& conduct, const std::string& name, Time now) {
    return {{.name = name,
             .app_name = conduct.build.app_name,
             .fpops_estimate = conduct.operations,
             .memory_bound = conduct.memory_bound},
            {.state = TaskState::ready,
             .deadline = now + conduct.time_allowed,
             .received = now,
             .name = name,
             .workunit_name = name,
             .platform = conduct.build.platform,
             .version_num = conduct.build.version_num,
             .plan_class = conduct.build.plan_class}};
}

}  // namespace divvy
