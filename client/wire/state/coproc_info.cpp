#include "wire/state/coproc_info.h"

#include <algorithm>
#include <map>

#include "model/base/text.h"
#include "wire/records/host_info.h"
#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

constexpr int most_cards = 64;

// Elements of either kind are named for their vendor.
std::string type_in(const XmlElement& element) {
    const std::string name = lower_case(element.name());
    for (const auto& [part, type] : {std::pair{"cuda", nvidia_type},
                                     {"nvidia", nvidia_type},
                                     {"ati", amd_type},
                                     {"intel", intel_type},
                                     {"apple", apple_type}}) {
        if (contains(name, part)) return std::string{type};
    }
    return name == "other_opencl" ? element.child("vendor").text() : "";
}

Device opencl_device(const XmlElement& element, Problems& problems) {
    Device device{.platform = "OpenCL", .is_gpu = true};
    RecordReader in{element, problems};
    in.field("name", device.name);
    in.field("double_fp_config", device.double_fp_config);
    in.field("global_mem_size", device.memory);
    in.field("opencl_available_ram", device.free_memory);
    in.field("max_compute_units", device.units);
    in.field("peak_flops", device.stated_flops);
    device_additions(in, device);
    return device;
}

Device cuda_device(const XmlElement& element, Problems& problems) {
    // Every card with a current driver has full IEEE doubles.
    Device device{.platform = std::string{cuda_platform}, .is_gpu = true, .double_fp_config = 63};
    RecordReader in{element, problems};
    in.field("name", device.name);
    in.field("totalGlobalMem", device.memory);
    in.field("available_ram", device.free_memory);
    in.field("multiProcessorCount", device.units);
    in.field("major", device.nvidia_major);
    in.field("minor", device.nvidia_minor);
    in.field("peak_flops", device.stated_flops);
    device_additions(in, device);
    return device;
}

// A card that both APIs list has the same number in each.
void add(Device device, const std::string& type, int number, std::vector<Device>& devices) {
    device.vendor = vendor_name(type);
    device.index = number;
    if (!device.has_opencl()) device.cuda_index = number;
    if (device.uuid.empty() && device.pci_address.empty())
        device.uuid = fmt::format("{}:{}", type, number);
    if (device.units <= 0) device.units.reset();
    if (device.stated_flops <= 0.0) device.stated_flops.reset();
    if (device.free_memory <= Bytes{} || device.free_memory > device.memory)
        device.free_memory.reset();
    devices.push_back(std::move(device));
}

Result<std::vector<Device>> unless(const Problems& problems, std::vector<Device> devices) {
    if (has_error(problems)) return failure("{}", problems.front().text());
    return devices;
}

}  // namespace

Result<std::vector<Device>> read_coproc_info(std::string text) {
    const auto document = XmlDocument::from_boinc(std::move(text), "coprocs", coproc_info_file);
    if (!document) return error_of(document);
    Problems problems;
    std::vector<Device> devices;
    std::map<std::string, int> counts;
    for (const XmlElement& element : document->root().children()) {
        const std::string type = type_in(element);
        const bool is_cuda = element.is("coproc_cuda");
        if (type.empty() || !(is_cuda || element.name().ends_with("_opencl"))) continue;
        const int position = counts[std::string{element.name()}]++;
        add(is_cuda ? cuda_device(element, problems) : opencl_device(element, problems), type,
            parse_integer(element.child("device_num").text()).value_or(position), devices);
    }
    return unless(problems, std::move(devices));
}

Result<std::vector<Device>> read_coprocs_of_state(std::string text, const std::string& file) {
    const auto document = XmlDocument::from_boinc(std::move(text), "client_state", file);
    if (!document) return error_of(document);
    Problems problems;
    std::vector<Device> devices;
    for (const XmlElement& element :
         document->root().child("host_info").child("coprocs").children()) {
        const std::string type = type_in(element);
        const int count =
            std::min(parse_integer(element.child("count").text()).value_or(0), most_cards);
        const XmlElement opencl = element.child("coproc_opencl");
        const bool has_cuda = type == nvidia_type && element.child("have_cuda").text() != "0";
        for (int number = 0; !type.empty() && number < count; ++number) {
            if (has_cuda) add(cuda_device(element, problems), type, number, devices);
            if (has_cuda && !opencl) continue;
            Device device = opencl_device(opencl ? opencl : element, problems);
            device.stated_flops = parse_number(element.child("peak_flops").text());
            add(device, type, number, devices);
        }
    }
    return unless(problems, std::move(devices));
}

}  // namespace divvy
