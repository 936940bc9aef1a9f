#include "plan/senses/gpu_users.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace divvy {
namespace {

// Less than this is a cursor that blinks, or a clock.
constexpr double least_use = 0.02;
constexpr double most_for_video = 0.3;

// Compositors, display servers and shells, in lower case and cut to 15 bytes as Linux does. systemd
// and its logind hold a copy of a compositor's handle.
constexpr auto desktop_programs = std::to_array<std::string_view>(
    {"budgie-wm",   "cinnamon", "compiz", "compton",         "cosmic-comp", "csrss",
     "dwm",         "explorer", "gala",   "enlightenment",   "gamescope",   "gamescope-wl",
     "gnome-shell", "hyprland", "kwin",   "kwin_wayland",    "kwin_x11",    "labwc",
     "marco",       "muffin",   "mutter", "mutter-x11-fram", "niri",        "picom",
     "plasmashell", "river",    "sway",   "system",          "systemd",     "systemd-logind",
     "wayfire",     "weston",   "x",      "xfwm4",           "xorg",        "xwayland"});

// Under Windows, a container's work is that of the virtual machine around it.
bool is_container_engine(const Lineage::Member& process) {
    return process.name.starts_with("containerd-shim") || process.name == "conmon" ||
           process.name.starts_with("vmmem") || process.name == "vmwp";
}

// Null if it is none's.
const TaskProcess* task_of(const Lineage& lineage, std::span<const TaskProcess> tasks) {
    const auto owns_it = [&](const TaskProcess& task) {
        return std::ranges::count(lineage.members, task.keeper, &Lineage::Member::pid) > 0 ||
               (task.has_container && std::ranges::any_of(lineage.members, is_container_engine));
    };
    const auto found = std::ranges::find_if(tasks, owns_it);
    return found == tasks.end() ? nullptr : &*found;
}

// NVIDIA's MPS server does its clients' work under its own id.
bool is_own(const Lineage& lineage, int client) {
    return std::ranges::count(lineage.members, client, &Lineage::Member::pid) > 0 ||
           lineage.members.front().name.starts_with("nvidia-cuda-mps");
}

}  // namespace

double OthersUse::level() const {
    return std::max(compute, std::min(video, most_for_video));
}

CardUsers sort_users(std::span<const ProgramUse> programs, const std::map<int, Lineage>& lineages,
                     std::span<const TaskProcess> tasks, int client) {
    CardUsers users;
    double heaviest = 0;
    for (const ProgramUse& program : programs) {
        const double use = OthersUse{program.compute, program.video}.level();
        const auto found = lineages.find(program.pid);
        // It has just ended, or Divvy runs in a container. Either way it may be a task's.
        if (found == lineages.end() || found->second.members.empty()) {
            if (use >= least_use) users.unseen_pid = std::max(users.unseen_pid, program.pid);
            continue;
        }
        const Lineage& lineage = found->second;
        if (const TaskProcess* const task = task_of(lineage, tasks)) {
            if (program.memory > Bytes{}) users.task_memory[task->task] += program.memory;
            continue;
        }
        if (is_own(lineage, client)) continue;
        users.has_stranger = true;
        const std::string& name = lineage.members.front().name;
        if (use < least_use || lineage.is_lowest_priority ||
            std::ranges::count(desktop_programs, name) > 0)
            continue;
        users.others.compute = std::min(1.0, users.others.compute + program.compute);
        users.others.video = std::min(1.0, users.others.video + program.video);
        if (use <= heaviest) continue;
        heaviest = use;
        users.others.program = name;
    }
    return users;
}

}  // namespace divvy
