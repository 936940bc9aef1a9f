#include "plan/desktop.h"

#include <algorithm>
#include <cmath>

#include "plan/mechanism.h"

namespace divvy {
namespace {

bool holds_frame_rate(const GpuSettings& settings) {
    return settings.desktop_fps > 0.0;
}

bool reserves_in_time(const Gpu& gpu, const GpuSettings& settings) {
    return reserved_units(gpu, settings) > 0 && !frees_units(choose_mechanism(gpu, settings));
}

}  // namespace

Shrinkage shrinkage_of(const Gpu& gpu, const GpuSettings& settings, const Desktop& desktop) {
    Shrinkage tightest;
    const auto consider = [&](Share limit, const std::string& reason) {
        if (limit < tightest.limit) tightest = {limit, reason};
    };
    if (desktop.is_in_use) consider(settings.in_use_percent, "the computer is in use");
    for (const ShrinkRule& rule : settings.shrink_for) {
        if (desktop.programs.contains(rule.program))
            consider(rule.percent, rule.program + " is running");
    }
    if (holds_frame_rate(settings) && !desktop.has_renderer &&
        desktop.allowances.contains(gpu.id)) {
        consider(desktop.allowances.at(gpu.id), "another program is using the GPU");
    }
    return tightest;
}

// A driver gives each process with work pending a time slice in turn, so each one more costs
// frames. And a slowdown says something of a renderer only if no other task can be its cause.
Manners manners_on(const Gpu& gpu, const GpuSettings& settings, const Desktop& desktop) {
    const bool may_be_in_use = desktop.is_in_use || !desktop.sees_all_input;
    Manners manners{.follow_frames = settings.desktop_fps != 0.0};
    manners.one_at_a_time = holds_frame_rate(settings) ||
                            (manners.follow_frames && desktop.has_renderer) ||
                            (reserves_in_time(gpu, settings) && may_be_in_use);
    if (reserves_in_time(gpu, settings)) manners.longest_backlog = noticeable_wait * 3 / 4;
    if (holds_frame_rate(settings)) {
        manners.watch_for_slowdown = !desktop.has_renderer;
        manners.frame_period = Seconds{1 / *settings.desktop_fps};
        const Seconds for_frames =
            desktop.has_renderer ? manners.frame_period : manners.frame_period / 4;
        manners.longest_backlog = std::min(noticeable_wait * 3 / 4, for_frames);
    }
    return manners;
}

bool heeds_desktop(const Gpu& gpu, const GpuSettings& settings) {
    return reserves_in_time(gpu, settings) || settings.in_use_percent < Share::whole() ||
           !settings.shrink_for.empty() || holds_frame_rate(settings);
}

// Two that both want the device get about half each, so a renderer that took a part of the kernels'
// time would take up to twice that if it could. The allowance falls at once and rises in steps.
Share next_allowance(Share allowance, Seconds taken, Seconds fastest) {
    constexpr double noise = 0.15;
    const Share step = Share::ratio(1, 10);
    const double lost = 1 - fastest / taken;
    const Share fair =
        lost < noise ? Share::whole() : Share::ratio(std::max(1L, std::lround(10 - 20 * lost)), 10);
    return std::min(fair, allowance + step);
}

}  // namespace divvy
