#include "daemon/flags.h"

#include <algorithm>
#include <array>

#include "model/text.h"

namespace divvy {
namespace {

constexpr auto switches = std::to_array<std::pair<std::string_view, bool Flags::*>>({
    {"help", &Flags::help},
    {"h", &Flags::help},
    {"version", &Flags::version},
    {"demo", &Flags::demo},
    {"no_gui_rpc", &Flags::no_gui_rpc},
    {"no_gpus", &Flags::no_gpus},
    {"no_priority_change", &Flags::no_priority_change},
    {"exit_when_idle", &Flags::exit_when_idle},
    {"skip_cpu_benchmarks", &Flags::skip_cpu_benchmarks},
    {"allow_multiple_clients", &Flags::allow_multiple_clients},
    {"fetch_minimal_work", &Flags::fetch_minimal_work},
    {"suppress_net_info", &Flags::suppress_net_info},
});

// Service files and scripts pass these, and nothing is lost by going on without them.
constexpr auto inert_switches =
    std::to_array<std::string_view>({"allow_remote_gui_rpc", "check_all_logins", "insecure",
                                     "launched_by_manager", "no_info_fetch", "redirectio"});

std::size_t value_count(std::string_view name) {
    if (name == "attach_project") return 2;
    return name == "dir" || name == "gui_rpc_port" || name == "start_delay" ? 1 : 0;
}

Result<> take(Flags& flags, const std::string& name, std::span<const std::string> values) {
    const auto* const known =
        std::ranges::find(switches, name, [](const auto& entry) { return entry.first; });
    if (known != switches.end()) {
        flags.*known->second = true;
    } else if (std::ranges::count(inert_switches, name) > 0) {
        flags.inert.push_back("--" + name);
    } else if (name == "attach_project") {
        flags.attach.assign(values.begin(), values.end());
    } else if (name == "dir") {
        flags.dir = values[0];
    } else if (name == "start_delay") {
        flags.start_delay = parse_number(values[0]);
        if (flags.start_delay < 0.0) {
            return failure("--start_delay takes a number of seconds, not \"{}\"", values[0]);
        }
    } else if (name == "gui_rpc_port") {
        flags.rpc_port = parse_integer(values[0]);
        if (flags.rpc_port < 1 || flags.rpc_port > 65535) {
            return failure("--gui_rpc_port takes a number from 1 to 65535, not \"{}\"", values[0]);
        }
    } else {
        return failure("unknown option --{}", name);
    }
    return {};
}

}  // namespace

void Flags::apply_to(Options& options) const {
    options.no_gpus = options.no_gpus || no_gpus;
    options.no_priority_change = options.no_priority_change || no_priority_change;
    options.exit_when_idle = options.exit_when_idle || exit_when_idle;
    options.skip_cpu_benchmarks = options.skip_cpu_benchmarks || skip_cpu_benchmarks;
    options.allow_multiple_clients = options.allow_multiple_clients || allow_multiple_clients;
    options.fetch_minimal_work = options.fetch_minimal_work || fetch_minimal_work;
    options.suppress_net_info = options.suppress_net_info || suppress_net_info;
    if (start_delay) options.start_delay = Seconds{*start_delay};
}

Result<Flags> parse_flags(std::span<const std::string> words) {
    Flags flags;
    while (!words.empty()) {
        const std::string& word = words.front();
        if (!word.starts_with('-')) return failure("unexpected argument \"{}\"", word);
        const std::string name = word.substr(word.starts_with("--") ? 2 : 1);
        const std::size_t count = value_count(name);
        if (words.size() <= count) return failure("{} lacks its value", word);
        if (const Result<> taken = take(flags, name, words.subspan(1, count)); !taken)
            return error_of(taken);
        words = words.subspan(1 + count);
    }
    return flags;
}

std::string_view usage() {
    return R"(Usage: divvy [OPTION]...
A BOINC client that shares each GPU between projects and the desktop.

  --dir PATH                the data directory (default: the current one)
  --demo                    crunch for three built-in projects, with a live view
  --attach_project URL KEY  attach to a project with an account key
  --gui_rpc_port N          the port for divvycmd and boinccmd (default: 31416)
  --no_gui_rpc              listen on no port
  --no_gpus                 use no GPU
  --no_priority_change      run apps at the client's own priority
  --exit_when_idle          exit once every task is reported and no more come
  --skip_cpu_benchmarks     do not measure the CPU's speed
  --start_delay SECONDS     run no task for that long after starting
  --fetch_minimal_work      get one task for each idle device, and no more
  --suppress_net_info       keep the host's name and address from servers
  --allow_multiple_clients  tell servers that other clients share this host
  --version, --help
)";
}

}  // namespace divvy
