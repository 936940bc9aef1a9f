// Asking OpenCL drivers about their devices.
#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "gate/environment.h"
#include "gate/library_names.h"
#include "gate/opencl/loader.h"
#include "gpu/probe.h"
#include "model/base/text.h"
#include "model/config/policy.h"

namespace divvy {
namespace {

constexpr cl_uint most_listed = 64;

// The loader is opened at run time, so that a computer without one still does CPU work.
using Loader = cl_icd_dispatch;

Loader open_loader() {
    return gate::load_opencl(gate::open_library(gate::library::opencl), gate::find_function);
}

template <class Query, class Object>
std::optional<std::string> text_info(Query query, Object object, cl_uint name) {
    std::size_t size = 0;
    if (query(object, name, 0, nullptr, &size) != CL_SUCCESS) return std::nullopt;
    std::vector<char> text(size + 1);
    if (query(object, name, size, text.data(), nullptr) != CL_SUCCESS) return std::nullopt;
    return text.data();
}

struct Listed {
    cl_device_id id = nullptr;
    Device device;
};

std::vector<cl_device_id> devices_of(const Loader& cl, cl_platform_id platform,
                                     cl_device_type type) {
    std::vector<cl_device_id> ids(most_listed);
    cl.clGetDeviceIDs(platform, type, most_listed, ids.data(), nullptr);
    std::erase(ids, nullptr);
    return ids;
}

std::vector<Listed> list_devices(const Loader& cl) {
    std::vector<cl_platform_id> platforms(most_listed);
    cl.clGetPlatformIDs(most_listed, platforms.data(), nullptr);
    std::erase(platforms, nullptr);
    std::vector<Listed> listed;
    std::set<cl_platform_id> seen;
    std::map<std::string, int> named_so;
    for (cl_platform_id platform : platforms) {
        Device device;
        device.platform_version =
            text_info(cl.clGetPlatformInfo, platform, CL_PLATFORM_VERSION).value_or("");
        device.platform = text_info(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME).value_or("") +
                          gate::platform_separator + device.platform_version;
        device.platform_vendor =
            text_info(cl.clGetPlatformInfo, platform, CL_PLATFORM_VENDOR).value_or("");
        device.platform = std::string{trim(device.platform)};
        const int number = ++named_so[device.platform];
        // One driver is sometimes installed under two names.
        if (!seen.insert(platform).second) continue;
        device.is_on_twin = number > 1;
        if (device.is_on_twin) device.platform += gate::twin_mark + std::to_string(number);
        const auto gpus = devices_of(cl, platform, CL_DEVICE_TYPE_GPU);
        const auto cpus = devices_of(cl, platform, CL_DEVICE_TYPE_CPU);
        for (cl_device_id id : devices_of(cl, platform, CL_DEVICE_TYPE_ALL)) {
            device.is_gpu = std::ranges::count(gpus, id) > 0;
            device.is_cpu = std::ranges::count(cpus, id) > 0;
            listed.push_back({id, device});
            ++device.index;
        }
    }
    return listed;
}

// Queries one device. What is known is reported before each query, as the driver may crash in any.
class DeviceQuery {
public:
    DeviceQuery(const Loader& cl, const Listed& listed, const DeviceReporter& report)
        : cl_{cl}, id_{listed.id}, device_{listed.device}, report_{report} {}

    void run() {
        device_.probe_failure = probe_under_way;
        device_.name = text(CL_DEVICE_NAME);
        device_.vendor = text(CL_DEVICE_VENDOR);
        device_.extensions = text(CL_DEVICE_EXTENSIONS);
        device_.device_version = text(CL_DEVICE_VERSION);
        device_.driver_version = text(CL_DRIVER_VERSION);
        ask_identity();
        ask_capacity();
        ask_free_memory();
        device_.splits = try_to_split();
        device_.drives_display = has_connected_display(device_.pci_address);
        if (device_.is_gpu) device_.single_flops = rate(gate::Precision::single);
        if (device_.single_flops && device_.double_fp_config > 0)
            device_.double_flops = rate(gate::Precision::twofold);
        device_.probe_failure =
            failures_.empty() ? "" : "its driver did not give its " + join(failures_, ", ");
        report_(device_);
    }

private:
    std::string text(cl_device_info name) {
        report_(device_);
        return text_info(cl_.clGetDeviceInfo, id_, name).value_or("");
    }

    template <class T>
    std::optional<T> value(cl_device_info name) {
        report_(device_);
        T result{};
        if (cl_.clGetDeviceInfo(id_, name, sizeof result, &result, nullptr) != CL_SUCCESS)
            return std::nullopt;
        return result;
    }

    std::optional<Bytes> bytes(cl_device_info name) {
        const std::optional<std::int64_t> count = value<cl_ulong>(name);
        return count > 0 ? std::optional{Bytes{*count}} : std::nullopt;
    }

    std::optional<double> rate(gate::Precision precision) {
        report_(device_);
        return measured(gate::with_rate_kernel(
            cl_, id_, precision, [](gate::RateKernel kernel) { return best_rate(kernel); }));
    }

    bool has(std::string_view extension) const { return contains(device_.extensions, extension); }

    void set_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
        device_.pci_address =
            fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
    }

    void ask_identity() {
        device_.vendor_id = value<cl_uint>(CL_DEVICE_VENDOR_ID);
        using Uuid = std::array<unsigned char, CL_UUID_SIZE_KHR>;
        const auto uuid =
            has("cl_khr_device_uuid") ? value<Uuid>(CL_DEVICE_UUID_KHR) : std::nullopt;
        if (uuid) device_.uuid = uuid_text(*uuid);
        if (has("cl_nv_device_attribute_query")) ask_nvidia();
        if (has("cl_amd_device_attribute_query")) ask_amd();
        if (!has("cl_khr_pci_bus_info")) return;
        if (const auto pci = value<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR)) {
            set_pci_address(pci->pci_domain, pci->pci_bus, pci->pci_device, pci->pci_function);
        }
    }

    void ask_nvidia() {
        constexpr cl_device_info pci_bus = 0x4008;
        constexpr cl_device_info pci_slot = 0x4009;
        constexpr cl_device_info pci_domain = 0x400A;
        device_.nvidia_major = value<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
        device_.nvidia_minor = value<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
        const auto bus = value<cl_uint>(pci_bus);
        const auto slot = value<cl_uint>(pci_slot);
        if (bus && slot)
            set_pci_address(value<cl_uint>(pci_domain).value_or(0), *bus, *slot >> 3, *slot & 7);
    }

    // cl_device_topology_amd, which the Khronos headers lack. ROCm's device name is only the
    // chip's.
    void ask_amd() {
        struct Topology {
            cl_uint type;
            std::array<unsigned char, 17> unused;
            unsigned char bus;
            unsigned char device;
            unsigned char function;
        };
        if (const auto where = value<Topology>(CL_DEVICE_TOPOLOGY_AMD); where && where->type == 1) {
            set_pci_address(0, where->bus, where->device, where->function);
        }
        device_.amd_simds = value<cl_uint>(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD);
        device_.amd_simd_width = value<cl_uint>(CL_DEVICE_SIMD_WIDTH_AMD);
        device_.amd_instruction_width = value<cl_uint>(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD);
        device_.architecture = device_.name;
        if (std::string board = text(CL_DEVICE_BOARD_NAME_AMD); !board.empty())
            device_.name = board;
    }

    // Only AMD's drivers report this: the total in KiB, and then the largest block.
    void ask_free_memory() {
        if (!has("cl_amd_device_attribute_query")) return;
        const auto free = value<std::array<std::size_t, 2>>(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD);
        if (!free || free->front() == 0) return;
        const Bytes count{static_cast<std::int64_t>(free->front()) << 10};
        if (count <= device_.memory) device_.free_memory = count;
    }

    void ask_capacity() {
        const std::optional<int> units = value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
        if (units > 0 && units <= most_compute_units) device_.units = units;
        device_.memory = bytes(CL_DEVICE_GLOBAL_MEM_SIZE);
        device_.local_memory = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
        const std::optional<int> clock = value<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
        if (clock > 0) device_.clock_mhz = clock;
        device_.single_fp_config = value<cl_ulong>(CL_DEVICE_SINGLE_FP_CONFIG);
        device_.double_fp_config = value<cl_ulong>(CL_DEVICE_DOUBLE_FP_CONFIG);
        // Before OpenCL 1.2 a device without double precision may refuse the question.
        if (!device_.double_fp_config && !device_.extensions.empty() && !has("_fp64")) {
            device_.double_fp_config = 0;
        }
        if (device_.name.empty()) failures_.emplace_back("name");
        if (!device_.units) failures_.emplace_back("compute units");
        if (!device_.memory) failures_.emplace_back("memory");
        if (!device_.double_fp_config) failures_.emplace_back("double-precision support");
    }

    // Some drivers advertise sub-devices and refuse to make them, so only trying tells.
    std::optional<bool> try_to_split() {
        if (!device_.units) return std::nullopt;
        if (*device_.units < 2 || cl_.clCreateSubDevices == nullptr) return false;
        using Schemes = std::array<cl_device_partition_property, 16>;
        const Schemes schemes = value<Schemes>(CL_DEVICE_PARTITION_PROPERTIES).value_or(Schemes{});
        if (std::ranges::count(schemes, CL_DEVICE_PARTITION_BY_COUNTS) == 0) return false;
        const std::array<cl_device_partition_property, 5> counts{CL_DEVICE_PARTITION_BY_COUNTS,
                                                                 *device_.units - 1, 1};
        std::array<cl_device_id, 2> parts{};
        cl_uint units = 0;
        return cl_.clCreateSubDevices(id_, counts.data(), 2, parts.data(), nullptr) == CL_SUCCESS &&
               cl_.clGetDeviceInfo(parts[1], CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units,
                                   nullptr) == CL_SUCCESS &&
               units == 1;
    }

    const Loader& cl_;
    cl_device_id id_;
    Device device_;
    const DeviceReporter& report_;
    std::vector<std::string> failures_;
};

}  // namespace

void probe_opencl(int first, const DeviceReporter& report) {
    const Loader cl = open_loader();
    if (cl.clGetPlatformIDs == nullptr) return;
    const std::vector<Listed> all = list_devices(cl);
    const std::span<const Listed> listed =
        std::span{all}.subspan(std::min<std::size_t>(first, all.size()));
    for (const Listed& each : listed) report(each.device);
    for (const Listed& each : listed) DeviceQuery{cl, each, report}.run();
}

double with_opencl_kernel(const std::string& platform, int index, KernelUse use) {
    const Loader cl = open_loader();
    if (cl.clGetPlatformIDs == nullptr) return 0;
    for (const Listed& each : list_devices(cl)) {
        if (each.device.platform != platform || each.device.index != index) continue;
        return gate::with_rate_kernel(cl, each.id, gate::Precision::single, use);
    }
    return 0;
}

}  // namespace divvy
