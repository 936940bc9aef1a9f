#include "cli/command_line.h"

#include <algorithm>
#include <array>

#include "model/text.h"
#include "wire/settings_reader.h"

namespace divvy {
namespace {

constexpr auto commands = std::to_array<std::pair<std::string_view, Command>>({
    {"gpus", Command::gpus},
    {"set-gpu", Command::set_gpu},
    {"explain", Command::explain},
    {"simulate", Command::simulate},
    {"doctor", Command::doctor},
    {"--read_cc_config", Command::read_cc_config},
    {"--quit", Command::quit},
    {"--version", Command::version},
    {"-V", Command::version},
});

constexpr auto value_options =
    std::to_array<std::string_view>({"--host", "--passwd", "--device", "--max", "--reserve",
                                     "--sharing", "--project", "--days", "--with", "--svg"});

// "name", "name:port", "[::1]:port"
Result<> take_host(Invocation& invocation, const std::string& text) {
    const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
    invocation.host = between(text, "[", "]").value_or(std::string_view{text}.substr(0, colon));
    if (colon == std::string::npos) return {};
    const std::optional<int> port = parse_integer(text.substr(colon + 1));
    if (port < 1 || port > 65535) return failure("\"{}\" is not a port", text.substr(colon + 1));
    invocation.port = *port;
    return {};
}

// A URL may have an "=" of its own.
Result<> take_project(PolicyChange& change, const std::string& text) {
    const std::size_t equals = text.rfind('=');
    const std::string value = text.substr(equals + 1);
    const std::optional<Share> percent = parse_percent(value);
    if (equals == std::string::npos || equals == 0 || (!percent && value != "auto")) {
        return failure("--project takes URL=P, where P is from 0 to 100 or \"auto\", not \"{}\"",
                       text);
    }
    change.projects.push_back({text.substr(0, equals), percent});
    return {};
}

Result<> take_sharing(std::optional<Sharing>& sharing, const std::string& value) {
    sharing = sharing_named(value);
    if (!sharing) return failure("--sharing takes auto, turns, split or mixed, not \"{}\"", value);
    return {};
}

Result<> take_setting(PolicyChange& change, std::string_view option, const std::string& value) {
    if (option == "--project") return take_project(change, value);
    if (option == "--sharing") return take_sharing(change.sharing, value);
    if (option == "--device") {
        change.device = value;
        if (trim(value).empty())
            return failure("--device takes a GPU's id, or its type and number");
    } else if (option == "--max") {
        change.max_percent = parse_percent(value);
        if (!change.max_percent)
            return failure("--max takes a percentage from 0 to 100, not \"{}\"", value);
    } else {
        change.reserve_units = parse_integer(value);
        if (change.reserve_units < 0)
            return failure("--reserve takes a whole number of units, 0 or more, not \"{}\"", value);
    }
    return {};
}

Result<> take_simulation_option(SimulationOptions& options, std::string_view option,
                                const std::string& value) {
    constexpr int most_days = 1000;
    if (option == "--sharing") return take_sharing(options.sharing, value);
    if (option == "--days") {
        const std::optional<double> days = parse_number(value);
        if (days <= 0 || days > most_days) {
            return failure("--days takes a number above 0 and up to {}, not \"{}\"", most_days,
                           value);
        }
        options.length = *days * Seconds{std::chrono::days{1}};
        return {};
    }
    if (value.empty()) return failure("{} takes a file's name", option);
    (option == "--svg" ? options.svg : options.situation) = value;
    return {};
}

Result<> take_option(Invocation& invocation, std::string_view option, const std::string& value) {
    if (option == "--host") return take_host(invocation, value);
    if (option == "--passwd") {
        invocation.password = value;
        return {};
    }
    const bool is_for_simulate = option == "--days" || option == "--with" || option == "--svg";
    if (invocation.command == Command::simulate && (is_for_simulate || option == "--sharing")) {
        return take_simulation_option(invocation.simulation, option, value);
    }
    if (is_for_simulate) return failure("{} belongs after simulate", option);
    if (invocation.command != Command::set_gpu) return failure("{} belongs after set-gpu", option);
    return take_setting(invocation.change, option, value);
}

Result<> take_command(Invocation& invocation, const std::string& word) {
    const auto* const known =
        std::ranges::find(commands, word, [](const auto& entry) { return entry.first; });
    if (known == commands.end()) {
        std::vector<std::string_view> names(value_options.begin(), value_options.end());
        for (const auto& [name, command] : commands) names.push_back(name);
        const std::optional<std::string_view> likely = closest(word, names);
        return failure("unknown command or option \"{}\"{}", word,
                       likely ? fmt::format("; did you mean {}?", *likely) : "");
    }
    if (invocation.command != Command::help) return failure("\"{}\" is a second command", word);
    invocation.command = known->second;
    return {};
}

// Null if the command takes none.
std::string* operand_of(Invocation& invocation) {
    if (invocation.command == Command::explain) return &invocation.task;
    return invocation.command == Command::simulate ? &invocation.simulation.dir : nullptr;
}

Result<> take_word(Invocation& invocation, const std::string& word) {
    std::string* const operand = operand_of(invocation);
    if (operand == nullptr || word.starts_with("--")) return take_command(invocation, word);
    if (!operand->empty()) return failure("\"{}\" is one word too many", word);
    *operand = word;
    return {};
}

Result<> check_is_complete(const Invocation& invocation) {
    if (invocation.command == Command::help) return failure("no command was given");
    const PolicyChange& change = invocation.change;
    if (invocation.command == Command::set_gpu && !change.max_percent && !change.reserve_units &&
        !change.sharing && change.projects.empty()) {
        return failure("set-gpu needs --max, --reserve, --sharing or --project");
    }
    const bool simulates = invocation.command == Command::simulate;
    if (simulates && invocation.simulation.dir.empty())
        return failure("simulate needs a data directory");
    if (invocation.simulation.with_trace && !(simulates && invocation.json)) {
        return failure("--trace goes with simulate --json");
    }
    return {};
}

}  // namespace

Result<Invocation> parse_invocation(std::span<const std::string> words) {
    Invocation invocation;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (*word == "--help" || *word == "-h") return Invocation{};
        const std::string option = word->substr(0, word->find('='));
        Result<> taken;
        if (*word == "--json") {
            invocation.json = true;
        } else if (*word == "--trace") {
            invocation.simulation.with_trace = true;
        } else if (std::ranges::count(value_options, option) == 0) {
            taken = take_word(invocation, *word);
        } else if (option != *word) {
            taken = take_option(invocation, option, word->substr(option.size() + 1));
        } else {
            if (++word == words.end()) return failure("{} lacks its value", option);
            taken = take_option(invocation, option, *word);
        }
        if (!taken) return error_of(taken);
    }
    return check_is_complete(invocation).map([&] { return invocation; });
}

std::string_view command_usage() {
    return R"(Usage: divvycmd [--host HOST[:PORT]] [--passwd PASSWORD] COMMAND

Commands:
  gpus [--json]       each GPU: who holds its units, the shares asked and
                      measured, and what enforces them
  set-gpu [--json]    change how GPUs are shared, at once and in cc_config.xml
    --device D          only this GPU: its id, or as in ATI:0 (default: all)
    --max P             use at most P percent of it
    --reserve N         keep N compute units for the desktop
    --sharing S         auto, turns, split or mixed
    --project URL=P     give a project, by URL or name, P percent; "auto" takes
                        its percentage away
  explain [TASK] [--json]
                      why each task runs or waits, and why each project is or
                      is not asked for work
  simulate DIR [--json [--trace]]
                      run a data directory through the planner in simulated
                      time; changes nothing there, and needs no client
    --days N            for this long (default: 30)
    --with FILE         devices, app behaviour and events (default:
                        divvy_simulation.xml in DIR, if it is there)
    --sharing S         as if every GPU had this setting
    --svg FILE          write a timeline
    --trace             add every run and every request for work
  doctor [--json]     try each way of enforcing a share on each GPU of this
                      computer, which should be idle; needs no client
  --read_cc_config    read cc_config.xml again
  --quit              stop the client
  --version, --help

The password is read from gui_rpc_auth.cfg in the current directory.

Examples:
  divvycmd set-gpu --max 75 --project https://poem.example/=25
  divvycmd simulate . --days 7 --sharing mixed --svg mixed.svg
)";
}

}  // namespace divvy
