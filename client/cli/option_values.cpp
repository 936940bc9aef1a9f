#include "cli/option_values.h"

#include "model/base/names.h"
#include "model/base/text.h"
#include "model/state/gpu_history.h"
#include "wire/config/settings_reader.h"

namespace divvy {
namespace {

Result<> take_host(RpcTarget& target, const std::string& text) {
    return parse_address(text).map([&](const Address& address) {
        target.host = address.host;
        target.port = address.port.value_or(target.port);
    });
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
    } else if (value == reserve_text(default_reserve)) {
        change.reserve_units = default_reserve;
    } else {
        change.reserve_units = parse_integer(value);
        if (change.reserve_units < 0)
            return failure(
                "--reserve takes a whole number of units, 0 or more, or auto, not \"{}\"", value);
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

Result<> take_hours(Seconds& length, const std::string& value) {
    constexpr double most_hours = history_length / std::chrono::hours{1};
    const std::optional<double> hours = parse_number(value);
    if (hours <= 0 || hours > most_hours) {
        return failure("--hours takes a number above 0 and up to {}, not \"{}\"", most_hours,
                       value);
    }
    length = *hours * Seconds{std::chrono::hours{1}};
    return {};
}

void raise_flag(Invocation& invocation, std::string_view flag) {
    if (flag == "--json") invocation.json = true;
    if (flag == "--unix_domain") invocation.target.unix_domain = true;
    if (flag == "--preview") invocation.is_preview = true;
    if (flag == "--trace") invocation.simulation.with_trace = true;
}

}  // namespace

Result<> apply_option(Invocation& invocation, const OptionEntry& option, const std::string& value) {
    if (option.value.empty()) {
        raise_flag(invocation, option.name);
        return {};
    }
    if (option.command == Command::set_gpu)
        return take_setting(invocation.change, option.name, value);
    if (option.command == Command::simulate)
        return take_simulation_option(invocation.simulation, option.name, value);
    if (option.name == "--hours") return take_hours(invocation.look_back, value);
    if (option.name == "--host") return take_host(invocation.target, value);
    invocation.target.password = value;
    return {};
}

}  // namespace divvy
