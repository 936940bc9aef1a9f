#include "model/config/mechanism.h"

#include <algorithm>

#include "model/base/text.h"

namespace divvy {
namespace {

bool is_rocm(const Device& device) {
    return device.platform.starts_with("AMD Accelerated") && contains(device.driver_version, "HSA");
}

std::optional<std::string> lack_in_driver(EnforceWith mechanism, const Device& device) {
    constexpr int green_contexts_since = 12040;
    constexpr int volta = 7;
    const auto unless = [](bool has, const char* lack) {
        return has ? std::nullopt : std::optional<std::string>{lack};
    };
    switch (mechanism) {
        case EnforceWith::sub_device:
            return unless(device.splits.value_or(false), "its driver cannot divide it into parts");
        case EnforceWith::cu_mask:
            if (!is_rocm(device)) return "it needs an AMD GPU with the ROCm driver";
            return unless(device.single_flops > 0.0,
                          "its speed could not be measured, so Divvy cannot check that this works");
        case EnforceWith::green_context:
            return unless(device.cuda_version >= green_contexts_since,
                          "it needs an NVIDIA GPU with CUDA 12.4 or later");
        case EnforceWith::mps:
            if (!device.system_has_mps) return "it needs Linux, and Divvy's helper for it";
            return unless(device.cuda_index && device.nvidia_major >= volta,
                          "it needs an NVIDIA GPU with CUDA, of the Volta generation or later");
        default: return std::nullopt;
    }
}

}  // namespace

// A GPU's size is named last, as a larger one of the wrong kind would not help.
std::optional<std::string> lack_of(EnforceWith mechanism, const Gpu& gpu) {
    const bool needs_gate =
        mechanism > EnforceWith::automatic && mechanism <= EnforceWith::time_gate;
    if (gpu.is_declared() && needs_gate) return "it is only declared by a <coproc>";
    if (std::optional<std::string> lack = lack_in_driver(mechanism, gpu.device)) return lack;
    if (granule_of(mechanism, gpu) >= gpu.units()) return "it has too few compute units";
    return std::nullopt;
}

// Green contexts of separate processes are expected to take turns, MPS ties tasks' fates together,
// and ROCm's mask has never run on a card, so these are used only by name.
EnforceWith choose_mechanism(const Gpu& gpu, const GpuSettings& settings) {
    if (gpu.is_declared() && settings.enforce_with != EnforceWith::none) {
        return EnforceWith::suspend_cycle;
    }
    if (settings.enforce_with != EnforceWith::automatic) {
        return lack_of(settings.enforce_with, gpu) ? EnforceWith::time_gate : settings.enforce_with;
    }
    return lack_of(EnforceWith::sub_device, gpu) ? EnforceWith::time_gate : EnforceWith::sub_device;
}

// A mask shows only in the rate of a test kernel, which varies by some percent from run to run.
bool can_be_proved(EnforceWith mechanism, UnitRange units, const Gpu& gpu) {
    return mechanism != EnforceWith::cu_mask || 10 * units.count <= 9 * gpu.units();
}

int granule_of(EnforceWith mechanism, const Gpu& gpu) {
    switch (mechanism) {
        case EnforceWith::sub_device:
        case EnforceWith::cu_mask: return 1;
        case EnforceWith::mps: return 2;
        case EnforceWith::green_context: return gpu.device.nvidia_major >= 9 ? 8 : 4;
        default: return 0;
    }
}

bool frees_units(EnforceWith mechanism) {
    return mechanism == EnforceWith::sub_device || mechanism == EnforceWith::cu_mask;
}

int reserved_units(const Gpu& gpu, const GpuSettings& settings) {
    return gpu.units() == 1 ? 0 : std::min(settings.reserve_units, gpu.units());
}

}  // namespace divvy
