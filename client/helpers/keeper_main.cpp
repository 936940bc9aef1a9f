// divvy-keeper: see host/app/keeper.h.
#include <algorithm>
#include <cstdio>

#include "host/app/keeper.h"
#include "wire/app/app_messages.h"

int main(int argc, char** argv) {
    std::span<char*> arguments{argv + 1, argv + argc};
    std::optional<divvy::Sandbox> sandbox;
    if (arguments.size() > 4 && std::string_view{arguments[0]} == "--sandbox") {
        sandbox = {arguments[1], arguments[2], arguments[3]};
        arguments = arguments.subspan(4);
    }
    std::optional<divvy::KeptGuest> guest;
    if (arguments.size() > 3 && std::string_view{arguments[0]} == "--guest") {
        guest = {arguments[1], arguments[2]};
        arguments = arguments.subspan(3);
    }
    const auto separator = std::ranges::find(arguments, std::string_view{"--"});
    if (separator - arguments.begin() < 4 || arguments.end() - separator < 2) {
        std::fputs("This program is started by divvy.\n", stderr);
        return 2;
    }
    return divvy::run_keeper(arguments, sandbox, guest, divvy::to_app::quit);
}
