#include "wire/records/host_info.h"

#include <algorithm>
#include <iterator>

#include "model/base/text.h"
#include "wire/records/fields.h"

namespace divvy {
namespace {

std::string_view element_for(std::string_view type) {
    if (type == nvidia_type) return "coproc_cuda";
    if (type == amd_type) return "coproc_ati";
    if (type == intel_type) return "coproc_intel_gpu";
    if (type == apple_type) return "coproc_apple_gpu";
    return "coproc";
}

void write_opencl(XmlWriter& out, const Gpu& gpu) {
    const Device& device = gpu.device;
    out.field("name", device.name);
    out.field("vendor", gpu.is_posing ? vendor_name(gpu.type) : device.vendor);
    out.field("vendor_id", device.vendor_id);
    out.field("available", true);
    out.field("single_fp_config", device.single_fp_config);
    out.field("double_fp_config", device.double_fp_config);
    out.field("endian_little", true);
    out.field("execution_capabilities", 1);
    // Stock BOINC and its servers have a buffer of 1,024 bytes for these.
    out.field("extensions", plain_name(device.extensions, 1023));
    out.field("global_mem_size", device.memory);
    out.field("local_mem_size", device.local_memory);
    out.field("max_clock_frequency", device.clock_mhz);
    out.field("max_compute_units", device.units);
    out.field("nv_compute_capability_major", device.nvidia_major);
    out.field("nv_compute_capability_minor", device.nvidia_minor);
    out.field("amd_simd_per_compute_unit", device.amd_simds);
    out.field("amd_simd_width", device.amd_simd_width);
    out.field("amd_simd_instruction_width", device.amd_instruction_width);
    out.field("opencl_platform_version", device.platform_version);
    out.field("opencl_device_version", device.device_version);
    out.field("opencl_driver_version", device.driver_version);
}

// Servers read "580.178.04" as 58099.
int driver_number(const std::string& version) {
    const int minor = parse_integer(between(version + '.', ".", ".").value_or("")).value_or(0);
    return 100 * parse_integer(version.substr(0, version.find('.'))).value_or(0) +
           std::min(minor, 99);
}

void write_description(XmlWriter& out, const Gpu& best, int count, const WorkRequest* request) {
    if (element_for(best.type) == "coproc") out.field("type", best.type);
    out.field("count", count);
    out.field("name", best.device.name);
    out.field("available_ram", best.device.available_memory());
    out.field("have_opencl", best.device.has_opencl());
    if (request != nullptr) {
        out.field("req_secs", request->duration);
        out.field("req_instances", request->instances);
        out.field("estimated_delay", request->delay);
    }
    out.field("peak_flops", best.peak_flops());
    if (best.type == nvidia_type) {
        out.field("have_cuda", best.device.cuda_index.has_value());
        out.field("cudaVersion", best.device.cuda_version);
        out.field("drvVersion", driver_number(best.device.nvidia_driver));
        if (best.device.clock_mhz) out.field("clockRate", *best.device.clock_mhz * 1000);
        out.field("totalGlobalMem", best.device.memory);
        out.field("major", best.device.nvidia_major);
        out.field("minor", best.device.nvidia_minor);
        out.field("multiProcessorCount", best.device.units);
    } else if (best.type == amd_type) {
        out.field("have_cal", false);
        out.field("localRAM", best.device.memory.value_or(Bytes{}).count >> 20);
        out.field("engineClock", best.device.clock_mhz);
    }
}

void write_coproc(XmlWriter& out, std::span<const Gpu* const> cards, const WorkRequest* request) {
    const Gpu& best = *std::ranges::max(cards, {}, [&](const Gpu* gpu) {
        return std::pair{request != nullptr && request->gpu_id == gpu->id, gpu->merit()};
    });
    out.open(element_for(best.type));
    write_description(out, best, static_cast<int>(cards.size()), request);
    if (best.device.has_opencl()) {
        out.open("coproc_opencl");
        write_opencl(out, best);
        out.close();
    }
    out.close();
}

}  // namespace

void write_coprocs(XmlWriter& out, std::span<const Gpu> gpus,
                   const std::map<std::string, WorkRequest>& work) {
    std::map<std::string, std::vector<const Gpu*>> by_type;
    for (const Gpu& gpu : gpus) {
        if (gpu.is_used()) by_type[gpu.type].push_back(&gpu);
    }
    out.open("coprocs");
    for (const auto& [type, cards] : by_type) {
        const auto request = work.find(type);
        write_coproc(out, cards, request == work.end() ? nullptr : &request->second);
    }
    out.close();
}

std::string write_coproc_info(std::span<const Gpu> gpus) {
    XmlWriter out{"coprocs"};
    for (const Gpu& gpu : gpus) {
        if (!gpu.device.cuda_index) continue;
        out.open("coproc_cuda");
        write_description(out, gpu, 1, nullptr);
        device_additions(out, gpu.device);
        out.close();
    }
    for (const Gpu& gpu : gpus) {
        if (!gpu.device.has_opencl()) continue;
        out.open(known_gpu_type(gpu.type) ? lower_case(gpu.type) + "_opencl" : "other_opencl");
        write_opencl(out, gpu);
        out.field("device_num", gpu.number);
        out.field("peak_flops", gpu.peak_flops());
        out.field("opencl_available_ram", gpu.device.available_memory());
        out.field("opencl_device_index", gpu.opencl_index);
        device_additions(out, gpu.device);
        out.close();
    }
    return out.finish();
}

void write_opencl_cpus(XmlWriter& out, const Host& host) {
    for (const Device& device : host.opencl_cpus) {
        out.open("opencl_cpu_prop");
        out.field("platform_vendor", device.platform_vendor);
        out.open("opencl_cpu_info");
        write_opencl(out, {.device = device});
        out.close();
        out.close();
    }
}

void write_host_info(XmlWriter& out, const Host& host, std::span<const Gpu> gpus) {
    out.open("host_info");
    fields::host(out, host);
    out.field("n_usable_coprocs", std::int64_t{std::ranges::count_if(gpus, &Gpu::is_used)});
    out.rest(host.unknown);
    write_coprocs(out, gpus);
    write_opencl_cpus(out, host);
    out.close();
}

Host host_for_servers(Host host, const Options& options) {
    host.unknown.clear();
    if (!options.device_name.empty()) host.name = options.device_name;
    if (options.suppress_net_info) host.name = host.address = "";
    if (options.no_alt_platform) host.other_platforms.clear();
    std::ranges::copy(options.alt_platforms, std::back_inserter(host.other_platforms));
    return host;
}

void write_platforms(XmlWriter& out, const Host& host) {
    out.field("platform_name", host.platform);
    for (const std::string& name : host.other_platforms) {
        out.open("alt_platform");
        out.field("name", name);
        out.close();
    }
}

void write_use_of_host(XmlWriter& out, const State& state, Time now) {
    constexpr double not_known = -1;
    out.open("time_stats");
    fields::availability(out, state.uptime);
    out.field("connected_frac", not_known);
    out.field("client_start_time", state.started);
    out.field("now", now);
    out.field("total_start_time", state.uptime.first_start);
    out.field("total_duration", state.uptime.total.on);
    out.field("total_active_duration", state.uptime.total.computing);
    out.field("total_gpu_active_duration", state.uptime.total.gpu_computing);
    out.field("previous_uptime", state.uptime.previous_session);
    out.field("session_active_duration", state.uptime.session.computing);
    out.field("session_gpu_active_duration", state.uptime.session.gpu_computing);
    out.close();
    out.record("net_stats", Bandwidth{state.bandwidth.up, state.bandwidth.down}, fields::bandwidth);
}

}  // namespace divvy
