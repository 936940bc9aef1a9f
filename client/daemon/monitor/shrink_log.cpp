#include "daemon/monitor/shrink_log.h"

#include <fmt/core.h>

#include <algorithm>

namespace divvy {

void ShrinkLog::follow(const Plan& plan, const World& world) {
    const auto has_work = [&](std::string_view device) {
        return std::ranges::count(plan.parts, device, &PartInForce::device) > 0;
    };
    for (const GpuPlan& gpu : plan.gpus) {
        const std::optional<VideoMemory> memory = world.senses.of(gpu.gpu_id).memory;
        const bool is_short = memory && memory->is_short;
        if (spells_.empty() && gpu.shrunk_because.empty() && !is_short) continue;
        const std::string label = gpu_with_id(world.gpus, gpu.gpu_id)->label();
        if (has_work(gpu.gpu_id) || gpu.shrunk_because.empty()) {
            note(label, gpu.shrunk_because,
                 fmt::format("BOINC's part of {} is shrunk, as {}", label, gpu.shrunk_because),
                 fmt::format("BOINC's part of {} is no longer shrunk", label));
        }
        note(label + " memory", is_short ? "short" : "",
             fmt::format("Video memory is short on {}, so tasks that do not fit quit", label),
             fmt::format("Video memory is no longer short on {}", label));
    }
    const Shrinkage& cpus = world.senses.cpus;
    if (!cpus.reason.empty() ? has_work(cpu_resource) : !spells_.empty()) {
        note(cpu_resource, cpus.reason,
             fmt::format("CPU tasks pause for a part of the time, as {}", cpus.reason),
             "CPU tasks no longer pause for the heat");
    }
}

void ShrinkLog::note(const std::string& subject, const std::string& reason, const std::string& text,
                     const std::string& at_end) {
    constexpr Seconds calm{10};
    if (!reason.empty()) {
        Spell& spell = spells_.try_emplace(subject, loop_).first->second;
        spell.end.cancel();
        if (spell.reasons.insert(reason).second) log_.info(text);
    } else if (spells_.contains(subject) && !spells_.at(subject).end.is_set()) {
        spells_.at(subject).end.after(calm, [this, subject, at_end] {
            log_.info(at_end);
            spells_.erase(subject);
        });
    }
}

}  // namespace divvy
