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

enum class Command { help, version, gpus, set_gpu, doctor, read_cc_config, quit };

struct Invocation {
    Command command = Command::help;
    std::string host = "127.0.0.1";
    int port = default_rpc_port;
    std::optional<std::string> password;
    bool json = false;
    PolicyChange change;
};

Result<Invocation> parse_invocation(std::span<const std::string> words);

std::string_view command_usage();

}  // namespace divvy
