// The commands of stock BOINC's `boinccmd`, with its output and its exit statuses.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace divvy {

struct RpcTarget;

namespace boinccmd {
class Session;
}

struct StockCommand {
    std::string_view name;      // "--get_tasks"
    std::string_view operands;  // "URL NAME suspend|resume|abort"
    std::string_view summary;
    void (*run)(boinccmd::Session&);
};

std::span<const StockCommand> stock_commands();

// `words[0]` must name one of them. Prints as boinccmd does, and gives its exit status.
int run_stock_command(const RpcTarget& target, std::span<const std::string> words);

}  // namespace divvy
