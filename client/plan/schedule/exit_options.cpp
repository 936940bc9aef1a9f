#include "plan/schedule/exit_options.h"

#include <algorithm>

#include "state/lifecycle.h"

namespace divvy {

Time next_exit(const Options& options, const Milestones& seen) {
    return options.exit_after_app_start && seen.first_start
               ? *seen.first_start + *options.exit_after_app_start
               : never;
}

std::optional<std::string> reason_to_exit(const World& world, std::span<const Step> steps,
                                          const Milestones& seen) {
    const Options& options = world.config.options;
    const auto uploads = [](const Project& project) {
        return std::ranges::count(wanted_transfers(project), Direction::upload,
                                  &Transfer::direction) > 0;
    };
    if (options.exit_before_start && std::ranges::count(steps, Action::start, &Step::action) > 0) {
        return "a task is about to start";
    }
    if (options.exit_after_finish && seen.has_finished_task) return "a task has finished";
    if (options.exit_before_upload && std::ranges::any_of(world.state.projects, uploads)) {
        return "an upload is about to start";
    }
    if (world.now >= next_exit(options, seen)) return "the time after a task's start is up";
    return std::nullopt;
}

}  // namespace divvy
