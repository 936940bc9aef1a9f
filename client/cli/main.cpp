// divvycmd: controls and questions a running client, and checks and simulates a data directory.
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "boinccmd/stock_commands.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/password.h"
#include "doctor/doctor.h"

namespace divvy {
namespace {

int exit_status(const Result<>& outcome) {
    if (!outcome) fmt::print(stderr, "divvycmd: {}\n", outcome.error());
    return outcome ? 0 : 1;
}

int run(const Invocation& call) {
    const auto on_client = [&](Result<> (*command)(RpcClient&, const Invocation&)) {
        Result<RpcClient> client = RpcClient::connect(with_password(call.target));
        return exit_status(client ? command(*client, call) : error_of(client));
    };
    switch (call.wants_help ? Command::none : call.command) {
        case Command::none: fmt::print("{}", help_on(call.command)); break;
        case Command::version: fmt::print("divvycmd {}\n", divvy_version); break;
        case Command::stock: return run_stock_command(with_password(call.target), call.operands);
        case Command::gpus: return on_client(show_gpus);
        case Command::set_gpu: return on_client(set_gpu);
        case Command::explain: return on_client(show_reasons);
        case Command::history: return on_client(show_history);
        case Command::finished: return on_client(show_finished);
        case Command::stats: return on_client(show_stats);
        case Command::metrics: return on_client(show_metrics);
        case Command::top: return exit_status(run_top(call.target, call.json));
        case Command::check: return run_check(call.operands, call.json) ? 0 : 1;
        case Command::simulate: return exit_status(run_simulation(call.simulation, call.json));
        case Command::doctor: return exit_status(run_doctor(call.json));
    }
    return 0;
}

// A script must learn that its output has not been stored, as on a full disk.
int run_and_flush(const Invocation& call) {
    try {
        const int status = run(call);
        if (std::fflush(stdout) == 0) return status;
        return exit_status(
            failure("cannot write the output: {}", std::generic_category().message(errno)));
    } catch (const std::system_error& error) {
        return exit_status(failure("{}", error.what()));
    }
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const divvy::Result<divvy::Invocation> invocation = divvy::parse_invocation(words);
    if (invocation) return divvy::run_and_flush(*invocation);
    fmt::print(stderr, "divvycmd: {}\nSee divvycmd --help.\n", invocation.error());
    return 1;
}
