// What the probing process can do. Drivers crash and hang, so only that child of the client calls
// these.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string_view>

#include "gate/pacing/rate.h"
#include "model/config/gpu.h"

namespace divvy {

// The `probe_failure` of a device while it is being asked.
inline constexpr std::string_view probe_under_way = "under way";

// Called each time that more is known of a device.
using DeviceReporter = std::function<void(const Device&)>;

// Each lists the devices from position `first` on, and then questions each. Without the driver
// there are no devices.
void probe_opencl(int first, const DeviceReporter& report);
void probe_cuda(int first, const DeviceReporter& report);

// Each hands `use` the rate kernel on one device, and gives 0 if that cannot be done.
using KernelUse = gate::FunctionRef<double(gate::RateKernel)>;
double with_opencl_kernel(const std::string& platform, int index, KernelUse use);
double with_cuda_kernel(int index, KernelUse use);

inline std::optional<double> measured(double rate) {
    return rate > 0 ? std::optional{rate} : std::nullopt;
}

// In the usual form with dashes, or empty if it is all zeros.
std::string uuid_text(const std::array<unsigned char, 16>& bytes);

// By the connectors of the card at that PCI address. Absent where the kernel may not know of them.
std::optional<bool> has_connected_display(
    const std::string& pci_address,
    const std::filesystem::path& pci_devices = "/sys/bus/pci/devices");

}  // namespace divvy
