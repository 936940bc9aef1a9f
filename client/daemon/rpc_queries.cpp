// The GUI RPCs that only show something.
#include <array>
#include <memory>

#include "daemon/clock.h"
#include "daemon/rpc_calls.h"
#include "model/text.h"
#include "plan/explain.h"
#include "plan/holds.h"
#include "view/gpu_text.h"
#include "wire/explanation_rpc.h"
#include "wire/fields.h"
#include "wire/gpu_rpc.h"
#include "wire/histories.h"
#include "wire/host_info.h"
#include "wire/notices.h"
#include "wire/record_reader.h"
#include "wire/status_rpc.h"

namespace divvy {
namespace {

// The stock manager takes a task for a GPU task only if this text has "GPU" in it.
std::string resources_of(const AppVersion& version, const Usage& usage, const RunningTask* running,
                         std::span<const Gpu> gpus) {
    if (!version.gpu) return usage.cpus == 1 ? "" : fmt::format("{:g} CPUs", usage.cpus);
    const auto text = [&](Share count) {
        return fmt::format("{:g} CPUs + {:g} {} GPUs", usage.cpus, count.fraction(),
                           version.gpu->type);
    };
    if (running == nullptr || !running->gpu()) return text(usage.gpus);
    const GpuSeat& seat = *running->run().placement.seat;
    std::string place = fmt::format("device {}", running->gpu()->number);
    for (const std::string& id : seat.other_gpu_ids) {
        if (const Gpu* other = gpu_with_id(gpus, id))
            place += fmt::format(", device {}", other->number);
    }
    if (seat.other_gpu_ids.empty()) place += ", " + units_phrase(seat.lane.units);
    return fmt::format("{} ({})", text(seat.usage_in_all()), place);
}

// A manager has words of its own for these.
bool is_plain_to_see(const Wait& reason) {
    return std::holds_alternative<wait::Downloading>(reason) ||
           std::holds_alternative<wait::TaskSuspended>(reason);
}

// The plan's reasons for as long as one call lasts.
struct Reasons {
    explicit Reasons(Daemon& daemon)
        : runs{runs_of(daemon)}, explainer{daemon.context().world(runs)} {}

    static std::vector<Run> runs_of(Daemon& daemon) {
        daemon.plan();
        return daemon.runner().runs();
    }

    std::vector<Run> runs;
    Explainer explainer;
};

ActivityOf activity_in(Daemon& daemon) {
    return [&daemon, reasons = std::make_shared<Reasons>(daemon)](const Project& project,
                                                                  const Task& task) {
        const Explainer& explainer = reasons->explainer;
        TaskActivity activity{.remaining = explainer.time_left(project, task)};
        const RunningTask* const running = daemon.runner().find(project.id_of(task));
        if (running != nullptr) {
            activity.phase = running->run().phase;
            activity.pid = running->pid();
            activity.is_under_pressure = running->run().placement.pressure != Pressure::none;
        }
        if (const AppVersion* version = project.version_of(task)) {
            activity.resources = resources_of(*version, project.app_config.usage_of(*version),
                                              running, daemon.context().gpus);
        }
        if (const std::optional<Wait> reason = explainer.wait_of(project, task)) {
            if (!is_plain_to_see(*reason)) activity.waits_because = describe(*reason);
            activity.lacks_memory = std::holds_alternative<wait::NoMemoryFree>(*reason);
            activity.lacks_gpu = std::holds_alternative<wait::NoGpu>(*reason);
        }
        return activity;
    };
}

Result<> exchange_versions(Daemon& /*daemon*/, const XmlElement& /*call*/, XmlWriter& reply) {
    write_server_version(reply);
    return {};
}

Result<> get_cc_status(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const World world = daemon.context().world();
    write_cc_status(reply, world.state, holds_in(world), world.now);
    return {};
}

Result<> get_state(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const Context& context = daemon.context();
    write_whole_state(reply, context.state, context.preferences, context.gpus, activity_in(daemon));
    return {};
}

Result<> get_host_info(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    write_host_info(reply, daemon.context().state.host, daemon.context().gpus);
    return {};
}

Result<> get_project_status(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.open("projects");
    write_projects(reply, daemon.context().state);
    return {};
}

Result<> get_results(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    reply.open("results");
    write_results(reply, daemon.context().state,
                  parse_flag(call.child("active_only")).value_or(false), activity_in(daemon));
    return {};
}

Result<> get_messages(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    const int seen = parse_integer(call.child("seqno").text()).value_or(0);
    reply.open("msgs");
    for (const Message& message : daemon.context().log.messages()) {
        if (message.number > seen) write_message(reply, message);
    }
    return {};
}

Result<> get_message_count(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const std::deque<Message>& messages = daemon.context().log.messages();
    reply.field("seqno", messages.empty() ? 0 : messages.back().number);
    return {};
}

Result<> get_notices(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    write_notices(reply, daemon.context().log.notices(),
                  parse_integer(call.child("seqno").text()).value_or(0));
    return {};
}

Result<> get_statistics(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.open("statistics");
    reply.record(credit_history_root, daemon.context().state.projects, write_credit_history);
    return {};
}

Result<> get_daily_xfer_history(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.record(traffic_history_root, daemon.context().state.traffic, write_traffic_history);
    return {};
}

Result<> get_proxy_settings(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.record("proxy_info", daemon.context().state.proxy, fields::proxy);
    return {};
}

Result<> get_gpus(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    write_gpu_reports(reply, daemon.gpu_reports());
    return {};
}

Result<> explain(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    const std::string name = call.child("name").text();
    const Explanation explanation = Reasons{daemon}.explainer.explanation(name);
    if (!name.empty() && explanation.tasks.empty()) return failure("there is no task \"{}\"", name);
    write_explanation(reply, explanation);
    return {};
}

}  // namespace

std::span<const RpcCall> query_calls() {
    constexpr auto local = RpcCall::Access::local;
    constexpr auto password = RpcCall::Access::password;
    static constexpr auto calls = std::to_array<RpcCall>({
        {"exchange_versions", local, exchange_versions},
        {"get_cc_status", local, get_cc_status},
        {"get_state", local, get_state},
        {"get_host_info", local, get_host_info},
        {"get_project_status", local, get_project_status},
        {"get_results", local, get_results},
        {"get_messages", local, get_messages},
        {"get_message_count", local, get_message_count},
        {"get_notices", password, get_notices},
        {"get_statistics", local, get_statistics},
        {"get_daily_xfer_history", local, get_daily_xfer_history},
        {"get_proxy_settings", password, get_proxy_settings},
        {"get_gpus", local, get_gpus},
        {"explain", local, explain},
    });
    return calls;
}

}  // namespace divvy
