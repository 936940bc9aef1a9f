#include "scenario.h"

#include <algorithm>
#include <stdexcept>

#include "plan/explain.h"
#include "plan/schedule/make_plan.h"
#include "state/rules/accounting.h"
#include "wire/config/app_config_file.h"
#include "wire/config/cc_config.h"

namespace divvy {

Scenario& Scenario::cores(int count, int threads_each) {
    state.host.cpus = count * threads_each;
    state.host.topology.cores.resize(count);
    for (int thread = 0; thread < state.host.cpus; ++thread) {
        state.host.topology.cores[thread % count].threads.push_back(thread);
    }
    return *this;
}

Scenario& Scenario::gpu(int unit_count, Splitting splitting) {
    const int number = static_cast<int>(gpus.size());
    gpus.push_back({.id = "card" + std::to_string(number),
                    .type = "ATI",
                    .number = number,
                    .device = {.name = "Test card",
                               .units = unit_count,
                               .memory = gibibytes(4),
                               .double_fp_config = 63,
                               .splits = splitting == splittable,
                               .stated_flops = 1e12}});
    return *this;
}

Scenario& Scenario::policy(const std::string& xml) {
    const Parsed<Config> parsed =
        read_cc_config("<cc_config><gpu_partition>" + xml + "</gpu_partition></cc_config>");
    if (!parsed.problems.empty()) throw std::invalid_argument{parsed.problems.front().text()};
    config.policy = parsed.value.policy;
    return *this;
}

Scenario& Scenario::max_percent(double number) {
    config.policy.all_gpus.set("max_percent", number);
    return *this;
}

Scenario& Scenario::percent_for(const std::string& name, double number) {
    config.policy.all_gpus.projects.push_back(
        {project(name).url, {{&policy_option("percent", OptionScope::project), number}}});
    return *this;
}

Scenario& Scenario::gpu_tasks(const std::string& name, int count, double usage,
                              const std::string& app) {
    return add_tasks(name, count,
                     {.app_name = app.empty() ? name : app,
                      .cpus = 0.1,
                      .gpu = GpuUse{"ATI", Share::from_fraction(usage)}});
}

Scenario& Scenario::cpu_tasks(const std::string& name, int count, double cpus,
                              const std::string& app) {
    return add_tasks(name, count, {.app_name = app.empty() ? name + "_cpu" : app, .cpus = cpus});
}

Scenario& Scenario::app_config(const std::string& name, const std::string& xml) {
    const Parsed<AppConfig> parsed =
        read_app_config("<app_config>" + xml + "</app_config>", "file");
    if (!parsed.problems.empty()) throw std::invalid_argument{parsed.problems.front().text()};
    project(name).app_config = parsed.value;
    return *this;
}

// Each task is estimated at an hour.
Scenario& Scenario::add_tasks(const std::string& name, int count, const AppVersion& version) {
    Project& owner = project(name);
    owner.apps.push_back({version.app_name});
    owner.versions.push_back(version);
    for (int i = 0; i < count; ++i) {
        const std::string task_name = name + '_' + std::to_string(owner.workunits.size());
        owner.workunits[task_name] = {
            .name = task_name, .app_name = version.app_name, .fpops_estimate = 3600e9};
        owner.link(owner.tasks.emplace_back(Task{.deadline = now + std::chrono::years{1},
                                                 .received = now,
                                                 .state = task_state::Ready{},
                                                 .name = task_name,
                                                 .workunit_name = task_name}));
    }
    return *this;
}

Project& Scenario::project(const std::string& name) {
    if (Project* const known = state.project(url(name))) return *known;
    return state.projects.emplace_back(
        Project{.url = url(name), .name = name, .account = {url(name), "key"}, .host_id = 1});
}

Task& Scenario::task(const std::string& name) {
    return *project(name.substr(0, name.rfind('_'))).task(name);
}

Effects Scenario::send(const std::string& name, const TaskEvent& event) {
    return apply(state, {url(name.substr(0, name.rfind('_'))), name}, event, now);
}

Explanation Scenario::explanation(const std::string& task_name) const {
    return Explainer{world(), Decisions{world()}}.explanation(task_name);
}

Seconds Scenario::time_left(const std::string& name) {
    return divvy::time_left(project(name.substr(0, name.rfind('_'))), task(name), forecast(world()),
                            state);
}

Plan Scenario::plan() const {
    return make_plan(world(), forecast(world()));
}

FetchPlan Scenario::fetch() const {
    return plan_fetch(world(), forecast(world()), plan());
}

Scenario& Scenario::run() {
    for (const Step& step : reconcile(plan(), world())) {
        if (step.action == Action::start) {
            apply(state, step.placement.task, task_event::Scheduled{static_cast<int>(runs.size())},
                  now);
            apply(state, step.placement.task, task_event::Launched{step.placement.assignment}, now);
            runs.push_back({step.placement});
            continue;
        }
        Run& run = *std::ranges::find(runs, step.placement.task,
                                      [](const Run& each) { return each.placement.task; });
        if (step.action == Action::quit && run.phase == RunPhase::suspended) {
            apply(state, run.placement.task, task_event::Exited{{.told_to_quit = true}}, now);
            runs.erase(runs.begin() + (&run - runs.data()));
            continue;
        }
        run.placement = step.placement;
        if (step.action == Action::quit) run.phase = RunPhase::stopping;
        if (step.action == Action::suspend) run.phase = RunPhase::suspended;
        if (step.action == Action::resume) run.phase = RunPhase::running;
    }
    return *this;
}

Scenario& Scenario::let_stopping_tasks_end() {
    for (const Run& run : runs) {
        if (run.phase == RunPhase::stopping)
            apply(state, run.placement.task, task_event::Exited{{.told_to_quit = true}}, now);
    }
    std::erase_if(runs, [](const Run& run) { return run.phase == RunPhase::stopping; });
    return run();
}

Scenario& Scenario::checkpoint() {
    for (Run& run : runs) {
        state.task(run.placement.task)->progress()->checkpoint.elapsed += Seconds{1};
        if (run.placement.leaving) run.phase = RunPhase::stopping;
    }
    return run().let_stopping_tasks_end();
}

Scenario& Scenario::finish(const std::string& name) {
    std::erase_if(runs, [&](const Run& run) { return run.placement.task.name == name; });
    task(name).state = task_state::Uploading{};
    return run();
}

Scenario& Scenario::pass(Seconds time) {
    now += time;
    const Seconds half_life = config.options.rec_half_life;
    decay_rec(state, now, half_life);
    for (const Run& run : runs) {
        if (run.phase != RunPhase::running) continue;
        Project& owner = *state.project(run.placement.task.project_url);
        if (const std::optional<GpuAssignment>& assignment = run.placement.assignment) {
            const Gpu& card = *gpu_with_id(gpus, assignment->gpu_id);
            const double part = portion_of(*assignment, runs, card, {"sub_device", true}).of_gpu;
            record_gpu_work(owner, *assignment, gpus, part, time, half_life);
        } else {
            record_cpu_work(owner, state.host, run.placement.cpu_count, time, half_life);
        }
    }
    return run();
}

std::vector<std::string> Scenario::running() const {
    std::vector<std::string> names;
    for (const Run& run : runs) {
        if (run.phase == RunPhase::running) names.push_back(run.placement.task.name);
    }
    std::ranges::sort(names);
    return names;
}

const Placement& Scenario::placement_of(const std::string& name) const {
    for (const Run& run : runs) {
        if (run.placement.task.name == name) return run.placement;
    }
    throw std::out_of_range{name + " does not run: " + reason_for(name)};
}

std::string Scenario::reason_for(const std::string& name) const {
    const Project& owner = *state.project(url(name.substr(0, name.rfind('_'))));
    const std::optional<Wait> reason =
        Explainer{world(), Decisions{world()}}.wait_of(owner, *owner.task(name));
    return reason ? describe(*reason) : "";
}

}  // namespace divvy
