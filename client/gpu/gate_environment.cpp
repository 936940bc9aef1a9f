#include "gpu/gate_environment.h"

#include "gate/environment.h"
#include "gate/library_names.h"
#include "model/config/mechanism.h"

namespace divvy {
namespace {

namespace variable = gate::variable;

// From gfx10 on, what the driver reports as one unit is a pair of those that the mask counts.
std::string cu_mask(const Device& device, UnitRange units) {
    const std::string chip = device.architecture.substr(0, device.architecture.find(':'));
    const int width = chip.starts_with("gfx1") && chip.size() == 7 ? 2 : 1;
    return fmt::format("{}:{}-{}", device.index, units.first * width, units.end() * width - 1);
}

void add_confinement(Environment& environment, const Gpu& gpu, const GpuAssignment& assignment) {
    environment[variable::mechanism] = name_of(assignment.mechanism);
    environment[variable::first_unit] = std::to_string(assignment.lane.units.first);
    environment[variable::granule] = std::to_string(granule_of(assignment.mechanism, gpu));
    if (assignment.mechanism != EnforceWith::cu_mask) return;
    environment["HSA_CU_MASK"] = cu_mask(gpu.device, assignment.lane.units);
    environment[variable::whole_rate] =
        fmt::format("{:.0f}", gpu.device.single_flops.value_or(0) / 1e9);
}

}  // namespace

Environment gate_environment(const Gpu& gpu, const GpuAssignment& assignment) {
    constexpr const char* library = gate::library::gate;
    Environment environment{{variable::device_units, std::to_string(gpu.units())},
                            {variable::unit_count, std::to_string(assignment.lane.units.count)}};
    preload(environment, library);
    environment[variable::library] = helper_path(library).string();
    // The layer holds where a wrapper has dropped the preload. It comes first because ocl-icd cuts
    // the variable short at its first colon as it reads it, and the app's children inherit that.
    put_first(environment, "OPENCL_LAYERS", helper_path(library).string());

    if (gpu.device.has_opencl()) {
        environment[variable::platform] = gpu.device.platform;
        environment[variable::device] = std::to_string(gpu.device.index);
    }
    if (gpu.device.cuda_index)
        environment[variable::cuda_device] = std::to_string(*gpu.device.cuda_index);
    if (gpu.is_posing) environment[variable::pose_vendor] = vendor_name(gpu.type);
    if (assignment.lane.units != gpu.all_units()) add_confinement(environment, gpu, assignment);
    return environment;
}

}  // namespace divvy
