// The replies of stock BOINC's GUI RPCs that show the client's state.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/plan/plan.h"
#include "model/state/app_notes.h"
#include "model/state/message.h"
#include "model/state/state.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

struct ProjectActivity {
    std::string folder;
    Bytes disk_allowed;
    bool is_in_contact = false;
    Time now;
};

using ProjectActivityOf = std::function<ProjectActivity(const Project&)>;

void write_project_status(XmlWriter& out, const State& state, const Project& project,
                          const ProjectActivity& activity);
void write_projects(XmlWriter& out, const State& state, const ProjectActivityOf& activity);

// What a manager is shown of a task beyond what the state file holds.
struct TaskActivity {
    struct Process {
        RunPhase phase = RunPhase::running;
        int pid = 0;
        bool is_under_pressure = false;
        std::string graphics_program;
        std::string slot;  // its folder, if there is such a program
        AppViews views;
    };

    Seconds remaining{};
    std::optional<Process> process;
    std::string host_platform;
    std::string resources;
    std::string waits_because;
    bool lacks_memory = false;
    bool lacks_gpu = false;
    bool lacks_network = false;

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

struct TransferProgress {
    Direction direction = Direction::download;
    Bytes done;
    // These describe the current attempt, if there is one.
    std::string url;
    Bytes offset;
    std::optional<Seconds> duration;
};

void write_transfer(XmlWriter& out, const Project& project, const File& file,
                    const TransferProgress& progress, Time now);

// BOINC's SUSPEND_REASON code, or 0 if nothing is suspended.
int suspend_reason(const std::optional<Wait>& suspension);

void write_server_version(XmlWriter& out);
void write_cc_status(XmlWriter& out, const State& state, const Options& options,
                     const SuspendReasons& suspensions, Time now);

struct StateView {
    const State& state;
    const Host& host;
    const Preferences& preferences;
    std::span<const Gpu> gpus;
    Time now;
};

void write_whole_state(XmlWriter& out, const StateView& view, const ProjectActivityOf& projects,
                       const ActivityOf& tasks);

// `own` is what the client's own files take.
void write_disk_usage(XmlWriter& out, const State& state, Bytes own, Bytes allowed);

void write_message(XmlWriter& out, const Message& message);

}  // namespace divvy
