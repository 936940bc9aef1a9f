// divvycmd's command line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/policy.h"
#include "model/result.h"
#include "model/version.h"

namespace divvy {

enum class Command {
    help,
    version,
    gpus,
    set_gpu,
    explain,
    simulate,
    doctor,
    read_cc_config,
    quit
};

struct SimulationOptions {
    std::string dir;
    Seconds length = std::chrono::days{30};
    std::string situation;  // a file, if not the directory's own
    std::string svg;
    std::optional<Sharing> sharing;
    bool with_trace = false;
};

struct Invocation {
    Command command = Command::help;
    std::string host = "127.0.0.1";
    int port = default_rpc_port;
    std::optional<std::string> password;
    bool json = false;
    PolicyChange change;
    std::string task;
    SimulationOptions simulation;
};

Result<Invocation> parse_invocation(std::span<const std::string> words);

std::string_view command_usage();

}  // namespace divvy
