#include "model/config/policy_change.h"

#include "model/base/text.h"

namespace divvy {

std::vector<TemporaryLimit> temporary_after(std::vector<TemporaryLimit> limits,
                                            const PolicyChange& change, const std::string& gpu_id,
                                            std::span<const Gpu> gpus, Time now) {
    std::erase_if(limits, [&](const TemporaryLimit& limit) { return limit.until <= now; });
    for (const OptionEdit& edit : change.edits) {
        std::vector<TemporaryLimit> kept;
        for (const TemporaryLimit& limit : limits) {
            const bool is_same =
                limit.option == edit.option && equal_ignoring_case(limit.subject, edit.subject);
            if (!is_same || (!gpu_id.empty() && !limit.gpu_id.empty() && limit.gpu_id != gpu_id)) {
                kept.push_back(limit);
            } else if (!gpu_id.empty() && limit.gpu_id.empty()) {
                // The other GPUs keep what was set for all.
                for (const Gpu& gpu : gpus) {
                    if (gpu.id != gpu_id) kept.emplace_back(limit).gpu_id = gpu.id;
                }
            }
        }
        if (change.lasts && edit.value)
            kept.push_back({gpu_id, edit.option, edit.subject, *edit.value, now + *change.lasts});
        limits = std::move(kept);
    }
    return limits;
}

}  // namespace divvy
