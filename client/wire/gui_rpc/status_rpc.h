// The replies of stock BOINC's GUI RPCs that show the client's state.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "model/config/config.h"
#include "model/config/gpu.h"
#include "model/plan/plan.h"
#include "model/state/message.h"
#include "model/state/state.h"
#include "wire/gui_rpc/project_rpc.h"
#include "wire/gui_rpc/task_rpc.h"

namespace divvy {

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
