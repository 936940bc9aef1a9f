// Tasks as stock BOINC's GUI RPCs show them.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "model/plan/plan.h"
#include "model/state/state.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// What a manager is shown of a task beyond what the state file holds.
struct TaskActivity {
    struct Process {
        RunPhase phase = RunPhase::running;
        int pid = 0;
        bool is_under_pressure = false;
        std::string graphics_program;
        std::string slot;  // its folder, if there is such a program
    };

    Seconds remaining{};
    std::optional<Process> process;
    std::string host_platform;
    std::string resources;
    std::string waits_because;
    bool lacks_memory = false;
    bool lacks_gpu = false;

    bool is_running() const { return process && process->phase == RunPhase::running; }
};

// Its result lasts until the next call.
using ActivityOf = std::function<const TaskActivity&(const Project&, const Task&)>;

enum class TaskChoice { all, begun, running };

// Writes a <result> for each task of one project that it is given.
class ResultWriter {
public:
    ResultWriter(XmlWriter& out, const Project& project) : out_{out}, project_{project} {}

    void write(const Task& task, const TaskActivity& activity);

private:
    void write_facts(const Task& task, const TaskActivity& activity);

    XmlWriter& out_;
    const Project& project_;
    const Task* last_ = nullptr;
    std::size_t facts_begin_ = 0;
    std::size_t facts_end_ = 0;
};

void write_results(XmlWriter& out, const State& state, TaskChoice choice,
                   const ActivityOf& activity);
void write_reported_tasks(XmlWriter& out, const std::deque<ReportedTask>& tasks);

}  // namespace divvy
