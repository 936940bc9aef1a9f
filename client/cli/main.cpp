// divvycmd: controls and questions a running client, and simulates one.
#include <cstdio>

#include "caller/rpc_client.h"
#include "cli/command_line.h"
#include "cli/gpu_json.h"
#include "cli/plan_json.h"
#include "cli/simulate_command.h"
#include "doctor/doctor.h"
#include "host/files.h"
#include "host/terminal.h"
#include "view/explanation_text.h"
#include "view/gpu_text.h"
#include "wire/explanation_rpc.h"
#include "wire/gpu_rpc.h"
#include "wire/rpc.h"

namespace divvy {
namespace {

std::optional<std::string> password_for(const Invocation& invocation) {
    if (invocation.password) return invocation.password;
    const Result<std::string> text = read_file(rpc_password_file);
    return text ? std::optional{rpc_password_in(*text)} : std::nullopt;
}

Result<> show_gpus(RpcClient& client, bool as_json) {
    const Result<XmlDocument> reply = client.call("get_gpus");
    if (!reply) return error_of(reply);
    const std::vector<GpuReport> gpus = read_gpu_reports(reply->root().child("gpus"));
    std::vector<std::string> blocks;
    blocks.reserve(gpus.size());
    for (const GpuReport& gpu : gpus)
        blocks.push_back(join(render_gpu(gpu, {wants_colour()}), "\n"));
    const std::string text = gpus.empty() ? "No GPU was found." : join(blocks, "\n\n");
    fmt::print("{}\n", as_json ? gpus_as_json(gpus) : text);
    return {};
}

Result<> explain(RpcClient& client, const std::string& task, bool as_json) {
    XmlWriter request = RpcClient::new_request();
    write_explain_call(request, task);
    const Result<XmlDocument> reply = client.call(std::move(request));
    if (!reply) return error_of(reply);
    const Explanation explanation = read_explanation(reply->root().child("explanation"));
    const Style style{wants_colour()};
    if (as_json) {
        fmt::print("{}\n", explanation_as_json(explanation));
    } else if (task.empty()) {
        fmt::print("{}\n", join(render_explanation(explanation, style), "\n"));
    } else {
        for (const TaskExplanation& each : explanation.tasks) {
            fmt::print("{}\n",
                       join(render_task(each, std::chrono::system_clock::now(), style), "\n"));
        }
    }
    return {};
}

Result<> run(const Invocation& invocation) {
    if (invocation.command == Command::doctor) return run_doctor(invocation.json);
    if (invocation.command == Command::simulate)
        return run_simulation(invocation.simulation, invocation.json);
    Result<RpcClient> client =
        RpcClient::connect({invocation.host, invocation.port, false, password_for(invocation)});
    if (!client) return error_of(client);
    if (invocation.command == Command::gpus) return show_gpus(*client, invocation.json);
    if (invocation.command == Command::explain)
        return explain(*client, invocation.task, invocation.json);
    XmlWriter request = RpcClient::new_request();
    request.flag("quit", invocation.command == Command::quit);
    request.flag("read_cc_config", invocation.command == Command::read_cc_config);
    if (invocation.command == Command::set_gpu) write_policy_change(request, invocation.change);
    if (const Result<XmlDocument> reply = client->call(std::move(request)); !reply)
        return error_of(reply);
    return invocation.command == Command::set_gpu ? show_gpus(*client, invocation.json)
                                                  : Result<>{};
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    using namespace divvy;
    const std::vector<std::string> words(argv + 1, argv + argc);
    const Result<Invocation> invocation = parse_invocation(words);
    if (!invocation) {
        fmt::print(stderr, "divvycmd: {}\nSee divvycmd --help.\n", invocation.error());
        return 1;
    }
    if (invocation->command == Command::help) {
        fmt::print("{}", command_usage());
    } else if (invocation->command == Command::version) {
        fmt::print("divvycmd {}\n", divvy_version);
    } else if (const Result<> done = run(*invocation); !done) {
        fmt::print(stderr, "divvycmd: {}\n", done.error());
        return 1;
    }
    return 0;
}
