#include "daemon/desktop_watch.h"

#include <algorithm>

#include "daemon/clock.h"
#include "host/process_table.h"
#include "plan/desktop.h"

namespace divvy {
namespace {

constexpr Seconds look_interval{1};
// Reading every process's name costs more than all the rest.
constexpr int looks_per_program_scan = 3;

bool has_work(const Project& project) {
    return std::ranges::any_of(project.tasks, &Task::has_work_left);
}

bool has_gpu_work(const Project& project) {
    return std::ranges::any_of(project.tasks, [&](const Task& task) {
        const AppVersion* const version = task.has_work_left() ? project.version_of(task) : nullptr;
        return version != nullptr && version->gpu;
    });
}

}  // namespace

void DesktopWatch::keep_up() {
    if (timer_.is_set()) return;
    looks_ = 0;
    look();
}

bool DesktopWatch::is_needed() const {
    const auto heeds = [&](const Gpu& gpu) {
        return gpu.is_used() && heeds_desktop(gpu, context_.config.policy.settings_for(gpu));
    };
    const Options& options = context_.config.options;
    if (!options.exclusive_programs.empty() || !options.exclusive_gpu_programs.empty()) return true;
    if (context_.preferences.memory_limit != context_.preferences.memory_limit_in_use &&
        std::ranges::any_of(context_.state.projects, has_work)) {
        return true;
    }
    return std::ranges::any_of(context_.gpus, heeds) &&
           std::ranges::any_of(context_.state.projects, has_gpu_work);
}

void DesktopWatch::look() {
    if (!is_needed()) return;
    timer_.after(look_interval, [this] {
        const Desktop before = context_.desktop;
        look();
        if (context_.desktop != before) context_.changed();
    });

    Desktop& desktop = context_.desktop;
    const Time now = wall_clock();
    desktop.is_in_use = now - input_.last_input(context_.config.options.ignored_terminals, now) <
                        context_.preferences.idle_time;
    desktop.sees_all_input = input_.sees_input_devices();
    say_what_is_unseen();
    if (looks_++ % looks_per_program_scan == 0) look_at_programs();

    for (const Gpu& gpu : context_.gpus) {
        const std::optional<Slowdown> slowdown = enforcer_.take_slowdown(gpu.id);
        if (!manners_on(gpu, context_.config.policy.settings_for(gpu), desktop)
                 .watch_for_slowdown) {
            desktop.allowances.erase(gpu.id);
        } else if (slowdown) {
            Share& allowance = desktop.allowances.try_emplace(gpu.id, Share::whole()).first->second;
            allowance = next_allowance(allowance, slowdown->taken, slowdown->fastest);
        }
    }
}

void DesktopWatch::look_at_programs() {
    const Options& options = context_.config.options;
    std::set<std::string> named{options.exclusive_programs.begin(),
                                options.exclusive_programs.end()};
    named.insert(options.exclusive_gpu_programs.begin(), options.exclusive_gpu_programs.end());
    for (const Gpu& gpu : context_.gpus) {
        for (const ShrinkRule& rule : context_.config.policy.settings_for(gpu).shrink_for)
            named.insert(rule.program);
    }
    const std::set<std::string> running = named.empty() ? named : running_programs();
    std::erase_if(named,
                  [&](const std::string& name) { return !running.contains(program_name(name)); });
    context_.desktop.programs = named;
}

void DesktopWatch::say_what_is_unseen() {
    const auto shrinks = [&](const Gpu& gpu) {
        return context_.config.policy.settings_for(gpu).in_use_percent < Share::whole();
    };
    if (has_said_ || context_.desktop.sees_all_input ||
        std::ranges::none_of(context_.gpus, shrinks))
        return;
    has_said_ = true;
    context_.log.alert(
        "<in_use_percent> can see only typing in terminals: no device in /dev/input is readable. "
        "Add this user to the group \"input\".");
}

}  // namespace divvy
