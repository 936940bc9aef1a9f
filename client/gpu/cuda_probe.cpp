// Asking the CUDA driver and NVML about their devices.
#include <array>
#include <functional>

#include "gate/cuda/driver.h"
#include "gate/library_names.h"
#include "gpu/driver_calls.h"
#include "gpu/probe.h"
#include "model/base/text.h"

namespace divvy {
namespace {

namespace cuda = gate::cuda;

cuda::Driver open_driver() {
    return cuda::load_driver(gate::open_library(gate::library::cuda), gate::find_function);
}

// NVIDIA's management library, which knows what CUDA does not.
class Nvml {
public:
    std::string driver_version() const {
        std::array<char, 96> text{};
        if (is_ready_)
            nvml_.call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size() - 1});
        return text.data();
    }

    // A display may be connected without being active, and the other way round. Cards for data
    // centres always claim to have one connected.
    std::optional<bool> drives_display(const std::string& pci_address) const {
        void* card = nullptr;
        if (!is_ready_ ||
            !nvml_.call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &card))
            return std::nullopt;
        int is_active = 0;
        int is_connected = 0;
        if (!is_for_data_centres(card)) nvml_.call("nvmlDeviceGetDisplayMode", card, &is_connected);
        if (!nvml_.call("nvmlDeviceGetDisplayActive", card, &is_active)) return std::nullopt;
        return is_active != 0 || is_connected != 0;
    }

private:
    bool is_for_data_centres(void* card) const {
        constexpr int tesla = 2;
        constexpr int plain_nvidia = 14;
        int brand = 0;
        nvml_.call("nvmlDeviceGetBrand", card, &brand);
        return brand == tesla || brand == plain_nvidia;
    }

    DriverCalls nvml_{gate::library::nvml};
    bool is_ready_ = nvml_.call("nvmlInit_v2");
};

// Does nothing if the device gives no context.
void in_context(const cuda::Driver& driver, int index, const std::function<void()>& action) {
    cuda::Handle context = nullptr;
    if (driver.retain_primary(&context, index) != cuda::success) return;
    driver.set_current(context);
    action();
    driver.release_primary(index);
}

double with_kernel(const cuda::Driver& driver, int index, gate::Precision precision,
                   KernelUse use) {
    double result = 0;
    in_context(driver, index, [&] { result = with_rate_kernel(driver, precision, use); });
    return result;
}

void ask_free_memory(const cuda::Driver& driver, Device& device) {
    in_context(driver, device.index, [&] {
        std::size_t free = 0;
        std::size_t total = 0;
        if (driver.free_memory(&free, &total) != cuda::success) return;
        device.free_memory = Bytes{static_cast<std::int64_t>(free)};
    });
}

void ask_identity(const cuda::Driver& driver, Device& device) {
    std::array<char, 256> name{};
    std::array<char, 32> address{};
    std::array<unsigned char, 16> uuid{};
    driver.device_name(name.data(), int{name.size() - 1}, device.index);
    driver.device_pci_address(address.data(), int{address.size() - 1}, device.index);
    driver.device_uuid(uuid.data(), device.index);
    device.name = name.data();
    device.pci_address = lower_case(address.data());
    device.uuid = uuid_text(uuid);
}

void ask_capacity(const cuda::Driver& driver, Device& device) {
    // OpenCL's flags for full IEEE arithmetic, which every card with a current driver has.
    constexpr std::int64_t ieee = 63;
    const auto attribute = [&](cuda::Attribute name) {
        int value = 0;
        return driver.device_attribute(&value, name, device.index) == cuda::success
                   ? std::optional{value}
                   : std::nullopt;
    };
    if (const auto units = attribute(cuda::multiprocessors); units > 0) device.units = units;
    if (const auto khz = attribute(cuda::clock_khz); khz > 0) device.clock_mhz = *khz / 1000;
    device.nvidia_major = attribute(cuda::major_version);
    device.nvidia_minor = attribute(cuda::minor_version);
    device.single_fp_config = device.double_fp_config = ieee;
    if (std::size_t bytes = 0; driver.device_memory(&bytes, device.index) == cuda::success) {
        device.memory = Bytes{static_cast<std::int64_t>(bytes)};
    }
}

void query_device(const cuda::Driver& driver, const Nvml& nvml, Device device,
                  const DeviceReporter& report) {
    const auto rate = [&](gate::Precision precision) {
        report(device);
        return measured(with_kernel(driver, device.index, precision,
                                    [](gate::RateKernel kernel) { return best_rate(kernel); }));
    };
    device.probe_failure = probe_under_way;
    report(device);
    ask_identity(driver, device);
    report(device);
    ask_capacity(driver, device);
    report(device);
    ask_free_memory(driver, device);
    device.nvidia_driver = nvml.driver_version();
    device.drives_display = nvml.drives_display(device.pci_address);
    device.single_flops = rate(gate::Precision::single);
    device.double_flops = rate(gate::Precision::twofold);
    device.probe_failure = device.units && device.memory ? "" : "its driver did not give its size";
    report(device);
}

}  // namespace

void probe_cuda(int first, const DeviceReporter& report) {
    const cuda::Driver driver = open_driver();
    int count = 0;
    int version = 0;
    if (driver.init(0U) != cuda::success || driver.device_count(&count) != cuda::success) return;
    driver.version(&version);

    std::vector<Device> devices;
    for (int index = first; index < count; ++index) {
        report(devices.emplace_back(Device{.platform = std::string{cuda_platform},
                                           .index = index,
                                           .is_gpu = true,
                                           .vendor = vendor_name(nvidia_type),
                                           .splits = false,
                                           .cuda_index = index,
                                           .cuda_version = version}));
    }
    const Nvml nvml;
    for (const Device& device : devices) query_device(driver, nvml, device, report);
}

double with_cuda_kernel(int index, KernelUse use) {
    const cuda::Driver driver = open_driver();
    return driver.init(0U) == cuda::success
               ? with_kernel(driver, index, gate::Precision::single, use)
               : 0;
}

}  // namespace divvy
