#include "plan/gpu/gpu_report.h"

#include <algorithm>

namespace divvy {

GpuReport describe_gpu(const Gpu& gpu) {
    return {.id = gpu.id,
            .pci_address = gpu.device.pci_address,
            .type = gpu.type,
            .number = gpu.number,
            .name = gpu.device.name,
            .is_posing = gpu.is_posing,
            .units = gpu.device.units,
            .memory = gpu.device.memory,
            .fp64 = gpu.has_fp64(),
            .splits = gpu.device.splits,
            .has_opencl = gpu.device.has_opencl(),
            .has_cuda = gpu.device.cuda_index.has_value(),
            .single_flops = gpu.device.single_flops,
            .double_flops = gpu.device.double_flops,
            .drives_display = gpu.device.drives_display,
            .probe_failure = gpu.device.probe_failure,
            .unused_because = gpu.unused_because};
}

GpuReport describe_gpu(const Gpu& gpu, const Plan& plan, const State& state, const Policy& policy) {
    GpuReport report = describe_gpu(gpu);
    const GpuSettings settings = policy.settings_for(gpu);
    report.max_percent = settings.max_percent;
    report.reserve_units = settings.reserve_units;
    report.reserve_is_default = settings.reserve_is_default;
    for (const ProjectRule& rule : settings.projects) {
        const Project* const project = state.project(rule.url);
        if (project != nullptr && rule.percent)
            report.percents.push_back({project->url, *rule.percent});
    }
    report.lends = settings.lend;
    report.sharing = name_of(settings.sharing);
    const auto division = std::ranges::find(plan.gpus, gpu.id, &GpuPlan::gpu_id);
    if (division == plan.gpus.end()) return report;

    report.sharing = name_of(division->sharing);
    report.mechanism = name_of(division->mechanism);
    report.boinc_share = division->boinc_part.share;
    report.boinc_units = division->boinc_part.units;
    report.reserve_may_lapse = division->reserve_may_lapse;
    report.reserve_has_lapsed = division->reserve_has_lapsed;
    report.shrunk_because = division->shrunk_because;
    for (const Slice& slice : division->slices) {
        const Project* const owner = slice.owner.empty() ? nullptr : state.project(slice.owner);
        report.slices.push_back(
            {.project_url = slice.owner,
             .project_name = owner == nullptr ? "" : owner->display_name(),
             .units = slice.units,
             .time = slice.time,
             .asked = settings.rule_for(slice.owner).percent.value_or(slice.share),
             .planned = slice.share});
    }
    return report;
}

}  // namespace divvy
