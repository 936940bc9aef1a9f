// The replies of stock BOINC's GUI RPCs that show the client's state.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "model/config.h"
#include "model/gpu.h"
#include "model/message.h"
#include "model/plan.h"
#include "model/state.h"
#include "wire/xml_writer.h"

namespace divvy {

// What a manager is shown of a task beyond what the state file holds.
struct TaskActivity {
    Seconds remaining{};
    std::optional<RunPhase> phase;  // absent without a process
    int pid = 0;
    std::string resources;
    std::string waits_because;
    bool is_under_pressure = false;
    bool lacks_memory = false;
    bool lacks_gpu = false;
};

using ActivityOf = std::function<TaskActivity(const Project&, const Task&)>;

void write_server_version(XmlWriter& out);
void write_cc_status(XmlWriter& out, const State& state, const Holds& holds, Time now);
void write_projects(XmlWriter& out, const State& state);
void write_results(XmlWriter& out, const State& state, bool active_only,
                   const ActivityOf& activity);
void write_whole_state(XmlWriter& out, const State& state, const Preferences& preferences,
                       std::span<const Gpu> gpus, const ActivityOf& activity);
void write_message(XmlWriter& out, const Message& message);

}  // namespace divvy
