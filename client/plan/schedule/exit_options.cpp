#include "plan/schedule/exit_options.h"

#include <algorithm>

#include "state/lifecycle.h"

namespace divvy {

Time next_exit(const World& world) {
    const std::optional<Seconds> delay = world.config.options.exit_after_app_start;
    return delay && world.state.first_task_start ? *world.state.first_task_start + *delay : never;
}

std::optional<std::string> reason_to_exit(const World& world, std::span<const Step> steps) {
    const Options& options = world.config.options;
    const auto uploads = [](const Project& project) {
        return std::ranges::count(wanted_transfers(project), Direction::upload,
                                  &Transfer::direction) > 0;
    };
    if (options.exit_before_start && std::ranges::count(steps, Action::start, &Step::action) > 0) {
        return "a task is about to start";
    }
    if (options.exit_after_finish && world.state.has_finished_task) return "a task has finished";
    if (options.exit_before_upload && std::ranges::any_of(world.state.projects, uploads)) {
        return "an upload is about to start";
    }
    if (world.now >= next_exit(world)) return "the time after a task's start is up";
    return std::nullopt;
}

}  // namespace divvy
