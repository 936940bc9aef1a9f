// A small world for the planner: GPUs, a policy and tasks, and a clock that the test moves.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "model/plan/explanation.h"
#include "model/plan/gpu_report.h"
#include "model/plan/world.h"
#include "plan/schedule/reconcile.h"
#include "plan/work_fetch/plan_fetch.h"
#include "state/task_transitions.h"

namespace divvy {

inline std::ostream& operator<<(std::ostream& out, Share share) {
    return out << share.percent() << '%';
}

inline std::ostream& operator<<(std::ostream& out, UnitRange units) {
    return out << units.count << " units from " << units.first;
}

inline Share percent(double number) {
    return Share::from_percent(number);
}
inline UnitRange units(int first, int last) {
    return {first, last - first + 1};
}
inline UnitRange unit(int only) {
    return {only, 1};
}

inline Bytes gibibytes(std::int64_t count) {
    return {count << 30};
}

enum Splitting { splittable, unsplittable };

// The project "poem" is at https://poem.example/, has the app "poem" unless told otherwise, and its
// tasks are poem_0, poem_1 and so on.
class Scenario {
public:
    static std::string url(const std::string& project) {
        return "https://" + project + ".example/";
    }

    // Threads are numbered as Linux does: one of each core, and then their siblings.
    Scenario& cores(int count, int threads_each);
    Scenario& gpu(int unit_count, Splitting splitting = splittable);
    // The content of <gpu_partition>.
    Scenario& policy(const std::string& xml);
    Scenario& max_percent(double number);
    Scenario& percent_for(const std::string& name, double number);
    Scenario& gpu_tasks(const std::string& name, int count, double usage = 1,
                        const std::string& app = "");
    Scenario& cpu_tasks(const std::string& name, int count, double cpus = 1,
                        const std::string& app = "");
    // The content of its app_config.xml.
    Scenario& app_config(const std::string& name, const std::string& xml);

    Project& project(const std::string& name);
    Task& task(const std::string& name);

    World world() const { return {state, config, preferences, gpus, runs, now, desktop, senses}; }
    // These two answer as the client does once it has planned.
    Explanation explanation(const std::string& task_name = "") const;
    Seconds time_left(const std::string& name);
    Plan plan() const;
    FetchPlan fetch() const;
    // Plans, and carries the steps out as the client would. Running tasks that were told to quit
    // stay until `let_stopping_tasks_end`.
    Scenario& run();
    Scenario& let_stopping_tasks_end();
    // Every running task checkpoints, and those that are leaving end there.
    Scenario& checkpoint();
    Effects send(const std::string& name, const TaskEvent& event);
    Scenario& finish(const std::string& name);
    // Credits the running tasks' work to their projects.
    Scenario& pass(Seconds time);

    std::vector<std::string> running() const;
    const Placement& placement_of(const std::string& name) const;
    const GpuAssignment& assignment_of(const std::string& name) const {
        return placement_of(name).assignment.value();
    }
    std::string reason_for(const std::string& name) const;

    State state{.host = {.platform = "x86_64-pc-linux-gnu", .cpus = 4}};
    Config config;
    Preferences preferences;
    std::vector<Gpu> gpus;
    std::vector<Run> runs;
    Desktop desktop;
    Senses senses;
    Time now{Seconds{1.8e9}};

private:
    Scenario& add_tasks(const std::string& name, int count, const AppVersion& version);
};

}  // namespace divvy
