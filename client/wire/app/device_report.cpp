#include "wire/app/device_report.h"

#include <algorithm>

#include "model/base/text.h"
#include "wire/xml/record_reader.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr auto device_fields = [](auto& io, auto& device) {
    io.field("platform", device.platform);
    io.flag("is_on_twin", device.is_on_twin);
    io.field("index", device.index);
    io.flag("is_gpu", device.is_gpu);
    io.flag("is_cpu", device.is_cpu);
    io.field("name", device.name);
    io.field("vendor", device.vendor);
    io.field("uuid", device.uuid);
    io.field("pci_address", device.pci_address);
    io.field("platform_vendor", device.platform_vendor);
    io.field("platform_version", device.platform_version);
    io.field("device_version", device.device_version);
    io.field("driver_version", device.driver_version);
    io.field("extensions", device.extensions);
    io.field("units", device.units);
    io.field("memory", device.memory);
    io.field("free_memory", device.free_memory);
    io.field("local_memory", device.local_memory);
    io.field("clock_mhz", device.clock_mhz);
    io.field("vendor_id", device.vendor_id);
    io.field("single_fp_config", device.single_fp_config);
    io.field("double_fp_config", device.double_fp_config);
    io.field("nvidia_major", device.nvidia_major);
    io.field("nvidia_minor", device.nvidia_minor);
    io.field("amd_simds", device.amd_simds);
    io.field("amd_simd_width", device.amd_simd_width);
    io.field("amd_instruction_width", device.amd_instruction_width);
    io.field("splits", device.splits);
    io.field("architecture", device.architecture);
    io.field("cuda_index", device.cuda_index);
    io.field("cuda_version", device.cuda_version);
    io.field("nvidia_driver", device.nvidia_driver);
    io.field("drives_display", device.drives_display);
    io.field("single_flops", device.single_flops);
    io.field("double_flops", device.double_flops);
    io.field("probe_failure", device.probe_failure);
};

}  // namespace

std::string write_device_record(const Device& device) {
    return record_text("device", device, device_fields);
}

std::vector<Device> read_device_records(std::string_view text) {
    std::vector<Device> devices;
    while (const std::optional<std::string_view> record = between(text, "<device>", "</device>")) {
        text.remove_prefix(record->data() + record->size() - text.data());
        const auto device = parse_record<Device>(fmt::format("<device>{}</device>", *record),
                                                 "device", "probe", device_fields);
        if (!device) continue;
        const auto known = std::ranges::find_if(devices, [&](const Device& each) {
            return each.platform == device->platform && each.index == device->index;
        });
        (known == devices.end() ? devices.emplace_back() : *known) = *device;
    }
    return devices;
}

}  // namespace divvy
