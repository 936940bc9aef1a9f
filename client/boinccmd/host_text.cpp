#include "boinccmd/error_text.h"
#include "boinccmd/form.h"
#include "boinccmd/handlers.h"

namespace divvy::boinccmd {
namespace {

constexpr std::string_view host_layout = R"(  timezone: {timezone:d}
  domain name: {domain_name}
  IP addr: {ip_addr}
  #CPUS: {p_ncpus:d}
  CPU vendor: {p_vendor}
  CPU model: {p_model}
  CPU FP OPS: {p_fpops:f}
  CPU int OPS: {p_iops:f}
  OS name: {os_name}
  OS version: {os_version}
  mem size: {m_nbytes:f}
  cache size: {m_cache:f}
  swap size: {m_swap:f}
  disk size: {d_total:f}
  disk free: {d_free:f}
)";

constexpr std::string_view nvidia_layout =
    "  NVIDIA GPU: {name} (driver version {driver}, CUDA version {cuda}, compute capability "
    "{major:d}.{minor:d}, {totalGlobalMem:.0fM}MB, {available_ram:.0fM}MB available, "
    "{peak_flops:.0fG} GFLOPS peak)\n";

constexpr std::string_view amd_layout =
    "  AMD GPU: {name} (CAL version {CALVersion}, {localRAM:d}MB, {available_ram:.0fM}MB "
    "available, {peak_flops:.0fG} GFLOPS peak)\n";

constexpr std::string_view opencl_layout =
    "    OpenCL: {maker} {device_num:d}: {name} (driver version {opencl_driver_version}, device "
    "version {opencl_device_version}, {global_mem_size:.0fM}MB, {available_ram:.0fM}MB available, "
    "{peak_flops:.0fG} GFLOPS peak)\n";

void print_gpu(const XmlElement& element, const Form& gpu, std::string_view layout,
               std::string_view maker) {
    if (gpu.integer("count") == 0) return;
    gpu.print(layout);
    if (gpu.integer("count") > 1) gpu.print("    Count: {count:d}\n");
    if (!gpu.flag("have_opencl")) return;
    Form opencl{element.child("coproc_opencl")};
    constexpr std::size_t longest_name = 64;
    for (const char* name : {"name", "opencl_driver_version", "opencl_device_version"})
        opencl.set(name, opencl.text(name).substr(0, longest_name));
    for (const char* name : {"available_ram", "peak_flops"}) opencl.set(name, gpu.text(name));
    opencl.set("maker", maker).print(opencl_layout);
}

void print_nvidia(const XmlElement& element) {
    Form gpu{element};
    const int driver = gpu.integer("drvVersion");
    const int cuda = gpu.integer("cudaVersion");
    gpu.set("driver",
            driver == 0 ? "unknown" : fmt::format("{}.{:02}", driver / 100, driver % 100));
    gpu.set("cuda", cuda == 0 ? "unknown" : fmt::format("{}.{}", cuda / 1000, cuda % 1000 / 10));
    if (gpu.number("available_ram") == 0) gpu.set("available_ram", gpu.text("totalGlobalMem"));
    print_gpu(element, gpu, nvidia_layout, "NVIDIA");
}

void print_amd(const XmlElement& element) {
    Form gpu{element};
    if (gpu.number("available_ram") == 0)
        gpu.set("available_ram", std::to_string(gpu.number("localRAM") * (1 << 20)));
    print_gpu(element, gpu, amd_layout, "AMD");
}

void print_intel(const XmlElement& element) {
    Form gpu{element};
    gpu.set("available_ram", element.child("coproc_opencl").child("global_mem_size").text());
    print_gpu(element, gpu, "  Intel GPU\n", "Intel GPU");
}

}  // namespace

void show_host(Session& session) {
    const XmlElement host =
        session.ask_for("host_info", request_for("get_host_info"), status::unauthorized);
    if (!host) return;
    Form{host}.print(host_layout);
    const XmlElement gpus = host.child("coprocs");
    print_nvidia(gpus.child("coproc_cuda"));
    print_amd(gpus.child("coproc_ati"));
    print_intel(gpus.child("coproc_intel_gpu"));
}

void show_disk_usage(Session& session) {
    const XmlElement reply = session.ask("get_disk_usage");
    if (!reply) return;
    const XmlElement disk = reply.child("disk_usage_summary");
    Form{disk}.print(
        "======== Disk usage ========\ntotal: {d_total:.2fM}MB\nfree: {d_free:.2fM}MB\n");
    int count = 0;
    for (const XmlElement& project : disk.children("project")) {
        print_entry_number(++count);
        Form{project}.print("   master URL: {master_url}\n   disk usage: {disk_usage:.2fM}MB\n");
    }
}

void show_daily_traffic(Session& session) {
    const XmlElement days = session.ask("get_daily_xfer_history").child("daily_xfers");
    for (const XmlElement& each : days.children("dx")) {
        Form day{each};
        day.set("start", std::to_string(day.integer("when") * 86400.0));
        day.print("{start:day}: {up:.0f} bytes uploaded, {down:.0f} bytes downloaded\n");
    }
}

}  // namespace divvy::boinccmd
