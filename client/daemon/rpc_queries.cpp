// The GUI RPCs that only show something.
#include <array>

#include "daemon/clock.h"
#include "daemon/rpc_calls.h"
#include "model/text.h"
#include "plan/accounting.h"
#include "view/gpu_text.h"
#include "wire/gpu_rpc.h"
#include "wire/host_info.h"
#include "wire/record_reader.h"
#include "wire/status_rpc.h"

namespace divvy {
namespace {

// The stock manager takes a task for a GPU task only if this text has "GPU" in it.
std::string resources_of(const AppVersion& version, const RunningTask* running) {
    if (!version.gpu) return version.cpus == 1 ? "" : fmt::format("{:g} CPUs", version.cpus);
    std::string text = fmt::format("{:g} CPUs + {:g} {} GPUs", version.cpus,
                                   version.gpu->count.fraction(), version.gpu->type);
    if (running != nullptr && running->gpu()) {
        text += fmt::format(" (device {}, {})", running->gpu()->number,
                            units_phrase(running->run().placement.seat->lane.units));
    }
    return text;
}

// A manager has words of its own for these, and for a task that only awaits its turn for a CPU.
bool is_plain_to_see(const Wait& reason) {
    return std::holds_alternative<wait::Downloading>(reason) ||
           std::holds_alternative<wait::TaskSuspended>(reason) ||
           std::holds_alternative<wait::NoCpuFree>(reason);
}

ActivityOf activity_in(Daemon& daemon) {
    return [&daemon, &plan = daemon.plan()](const Project& project, const Task& task) {
        TaskActivity activity;
        const RunningTask* const running = daemon.runner().find(project.id_of(task));
        if (running != nullptr) {
            activity.phase = running->run().phase;
            activity.pid = running->pid();
        }
        if (const AppVersion* version = project.version_of(task)) {
            activity.remaining = remaining_runtime(task, *project.workunit_of(task), *version);
            activity.resources = resources_of(*version, running);
        }
        const auto reason = plan.waiting.find(project.id_of(task));
        if (reason != plan.waiting.end() && !is_plain_to_see(reason->second)) {
            activity.waits_because = describe(reason->second);
        }
        return activity;
    };
}

Result<> exchange_versions(Daemon& /*daemon*/, const XmlElement& /*call*/, XmlWriter& reply) {
    write_server_version(reply);
    return {};
}

Result<> get_cc_status(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    write_cc_status(reply, daemon.context().state, wall_clock());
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

Result<> get_gpus(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    write_gpu_reports(reply, daemon.gpu_reports());
    return {};
}

}  // namespace

std::span<const RpcCall> query_calls() {
    constexpr auto local = RpcCall::Access::local;
    static constexpr auto calls = std::to_array<RpcCall>({
        {"exchange_versions", local, exchange_versions},
        {"get_cc_status", local, get_cc_status},
        {"get_state", local, get_state},
        {"get_host_info", local, get_host_info},
        {"get_project_status", local, get_project_status},
        {"get_results", local, get_results},
        {"get_messages", local, get_messages},
        {"get_message_count", local, get_message_count},
        {"get_gpus", local, get_gpus},
    });
    return calls;
}

}  // namespace divvy
