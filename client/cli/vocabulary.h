// Divvy's own commands and their options, for the parser, the help and, through it, completion.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/config/option.h"

namespace divvy {

enum class Command {
    none,
    version,
    stock,  // one of boinccmd's
    gpus,
    set_gpu,
    explain,
    top,
    history,
    finished,
    stats,
    metrics,
    check,
    simulate,
    doctor
};

struct CommandEntry {
    Command command;
    std::string_view name;
    std::string_view operands;
    std::string_view summary;
    std::string_view details;
    std::string_view example;
};

struct OptionEntry {
    Command command;  // `none` for an option of every command
    std::string name;
    std::string value;  // empty for a flag
    std::string summary;
    const Option* sets = nullptr;  // in cc_config.xml
};

std::span<const CommandEntry> own_commands();
std::span<const OptionEntry> own_options();

// Null if the command is not one of Divvy's own.
const CommandEntry* entry_of(Command command);

}  // namespace divvy
