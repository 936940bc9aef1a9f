// divvy-run: starts a program with the frame hooks, so that tasks compute between its frames.
#include "cli/run/run_hooks.h"
#include "gate/environment.h"
#include "host/process/child_process.h"
#include "model/base/text.h"
#include "model/base/version.h"

namespace divvy {
namespace {

constexpr std::string_view usage = R"(Usage: divvy-run [--port N] [--] PROGRAM [ARGUMENT]...

Runs a 64-bit program that draws with {}.
GPU tasks then compute only between its frames. With <desktop_fps> it is also
held to that rate.

  --port N   the GUI RPC port of the client on this computer (default: 31416)

As a launch option in Steam: divvy-run %command%

Warning: this loads a library into the program and hooks its frames. Anti-cheat
may take that for cheating and ban you. Start games that have it as usual, and
rely on <desktop_fps> alone.
)";

Environment frame_environment(int port) {
    Environment environment{{gate::variable::client_port, std::to_string(port)}};
    add_frame_hooks(environment);
    return environment;
}

int complain(const std::string& text, int exit_code) {
    fmt::print(stderr, "divvy-run: {}\n", text);
    return exit_code;
}

int run(std::span<char*> words) {
    const auto next_is = [&](std::string_view word) { return !words.empty() && words[0] == word; };
    if (next_is("--help") || next_is("-h")) {
        fmt::print(usage, hooked_graphics_apis());
        return 0;
    }
    std::optional<int> port = default_rpc_port;
    if (next_is("--port")) {
        port = words.size() > 1 ? parse_integer(words[1]) : std::nullopt;
        if (port < 1 || port > 65535) return complain("--port takes a number from 1 to 65535", 1);
        words = words.subspan(2);
    }
    if (next_is("--")) words = words.subspan(1);
    if (words.empty()) return complain("no program was given; see divvy-run --help", 1);

    // These are the exit statuses that a shell gives for a program that it cannot run.
    return complain(become(words, frame_environment(*port)).error(), 127);
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    return divvy::run({argv + 1, argv + argc});
}
