#include "cli/vocabulary.h"

#include <algorithm>
#include <array>

namespace divvy {
namespace {

constexpr auto command_entries = std::to_array<CommandEntry>({
    {Command::top, "top", "", "Watch GPUs, tasks and messages live",
     "The arrow and page keys scroll the tasks, and q quits. Without a terminal, or\n"
     "with --json, it prints one snapshot.",
     "divvycmd --host farm1 top"},
    {Command::gpus, "gpus", "", "Show who holds each GPU",
     "Lists each GPU's units, the shares asked and measured, and what enforces them.",
     "divvycmd gpus --json"},
    {Command::set_gpu, "set-gpu", "OPTION...", "Change how GPUs are shared",
     "The change takes effect at once, and is saved in cc_config.xml.",
     "divvycmd set-gpu --max 75 --project https://poem.example/=25 --preview"},
    {Command::explain, "explain", "[TASK]", "Say why each task runs or waits",
     "Without TASK, it also says why each project is or is not asked for work.",
     "divvycmd explain"},
    {Command::history, "history", "", "Chart each GPU's use by project",
     "Each project has a line for each GPU that it has used.", "divvycmd history --hours 6"},
    {Command::check, "check", "PATH...", "Check files or a data directory",
     "Needs no client. Prints each file's settings as understood, and its problems as\n"
     "file:line: cause. Exits with 0 if all is usable, warnings or not, else with 1.",
     "divvycmd check cc_config.xml projects/*/app_config.xml"},
    {Command::simulate, "simulate", "DIR", "Run a data directory in simulated time",
     "Uses the real planner, changes nothing in DIR, and needs no client.",
     "divvycmd simulate . --days 7 --sharing mixed --svg mixed.svg"},
    {Command::doctor, "doctor", "", "Try each way of enforcing a share on each GPU",
     "Tries this computer's GPUs, which should be idle, and needs no client.", "divvycmd doctor"},
});

constexpr auto option_entries = std::to_array<OptionEntry>({
    {Command::none, "--host", "HOST[:PORT]", "The client's computer (default: this one)"},
    {Command::none, "--passwd", "PASSWORD", "Its password (default: from gui_rpc_auth.cfg)"},
    {Command::none, "--unix_domain", "", "Use the socket in the current directory"},
    {Command::none, "--json", "", "Print JSON, for Divvy's own commands"},
    {Command::set_gpu, "--device", "D", "Only this GPU: its id, or as in ATI:0"},
    {Command::set_gpu, "--max", "P", "Use at most P percent of it"},
    {Command::set_gpu, "--reserve", "N", "Always keep N units for the desktop, or auto"},
    {Command::set_gpu, "--sharing", "auto|turns|split|mixed", "How projects share it"},
    {Command::set_gpu, "--project", "URL=P|auto", "A project's percentage, by URL or name"},
    {Command::set_gpu, "--preview", "", "Show the outcome, and change nothing"},
    {Command::history, "--hours", "N", "How far to look back (default: 24)"},
    {Command::simulate, "--days", "N", "For this long (default: 30)"},
    {Command::simulate, "--with", "FILE", "In place of DIR/divvy_simulation.xml"},
    {Command::simulate, "--sharing", "auto|turns|split|mixed", "As if every GPU had this setting"},
    {Command::simulate, "--svg", "FILE", "Write a timeline"},
    {Command::simulate, "--trace", "", "With --json, add every run and request"},
});

}  // namespace

std::span<const CommandEntry> own_commands() {
    return command_entries;
}

std::span<const OptionEntry> own_options() {
    return option_entries;
}

const CommandEntry* entry_of(Command command) {
    const auto found = std::ranges::find(command_entries, command, &CommandEntry::command);
    return found == command_entries.end() ? nullptr : &*found;
}

}  // namespace divvy
