// How a keeper starts its app: with its priority, CPUs and environment, and in the sandbox.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/app/page_lender-posix.h"
#include "host/sandbox/file_rules.h"
#include "host/sandbox/sandbox.h"

namespace divvy {

struct KeptApp {
    int pid = 0;
    // What the keeper does for an app in the sandbox.
    FileRules rules;
    Descriptor calls;
    std::vector<PageLender> lenders;
};

struct StartFailure {
    int error = 0;
    bool is_of_the_program = false;  // running it has failed, and not what came before
};

// The arguments are the keeper's. The client kills the keeper's process group when that has ended,
// so an app that `starts_services` gets another.
tl::expected<KeptApp, StartFailure> start_kept_app(std::span<char*> arguments,
                                                   const std::optional<Sandbox>& sandbox,
                                                   bool starts_services);

}  // namespace divvy
