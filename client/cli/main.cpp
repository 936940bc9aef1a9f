// divvycmd: controls a running client.
#include <cstdio>

#include "cli/command_line.h"
#include "cli/gpu_json.h"
#include "cli/rpc_client.h"
#include "doctor/doctor.h"
#include "host/files.h"
#include "host/terminal.h"
#include "view/gpu_text.h"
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

Result<> run(const Invocation& invocation) {
    if (invocation.command == Command::doctor) return run_doctor(invocation.json);
    Result<RpcClient> client =
        RpcClient::connect(invocation.host, invocation.port, password_for(invocation));
    if (!client) return error_of(client);
    if (invocation.command == Command::gpus) return show_gpus(*client, invocation.json);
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
