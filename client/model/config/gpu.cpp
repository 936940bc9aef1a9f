#include "model/config/gpu.h"

#include <algorithm>

#include "model/base/text.h"

namespace divvy {

std::optional<std::string> known_gpu_type(std::string_view spelling) {
    const std::string name = lower_case(trim(spelling));
    if (name == "nvidia" || name == "cuda") return std::string{nvidia_type};
    if (name == "ati" || name == "amd") return std::string{amd_type};
    if (name == "intel_gpu" || name == "intel") return std::string{intel_type};
    if (name == "apple_gpu" || name == "apple") return std::string{apple_type};
    return std::nullopt;
}

std::optional<bool> Gpu::has_fp64() const {
    if (!device.double_fp_config) return std::nullopt;
    return *device.double_fp_config != 0;
}

// OpenCL does not say how wide a compute unit is, so this takes each vendor's usual width, and
// two operations a lane and cycle.
double Gpu::peak_flops() const {
    if (device.stated_flops) return *device.stated_flops;
    int lanes = 8;
    if (!is_posing && type == nvidia_type) lanes = 128;
    if (!is_posing && type == amd_type) lanes = 64;
    return 2e6 * lanes * units() * device.clock_mhz.value_or(1000);
}

std::string Gpu::label() const {
    return type + ' ' + std::to_string(number);
}

const Gpu* gpu_with_id(std::span<const Gpu> gpus, std::string_view id) {
    const auto gpu = std::ranges::find(gpus, id, &Gpu::id);
    return gpu == gpus.end() ? nullptr : &*gpu;
}

std::string vendor_name(std::string_view type) {
    if (type == nvidia_type) return "NVIDIA Corporation";
    if (type == amd_type) return "Advanced Micro Devices, Inc.";
    if (type == intel_type) return "Intel(R) Corporation";
    if (type == apple_type) return "Apple";
    return std::string{type};
}

}  // namespace divvy
