#include "divvy/sched/host.h"

#include <fmt/core.h>

#include <cstdio>

#include "xml_source.h"

namespace divvy::sched {
namespace {

// Anyone can send a request, so no figure is taken beyond these. The first is the server's own.
constexpr double most_flops = 1e15;
constexpr double most_bytes = 1e15;
constexpr int most_count = 1'000'000;

Card read_card(XmlSource& source, pugi::xml_node gpu) {
    const auto count = [&](const char* name) {
        const pugi::xml_node element = gpu.child(name);
        return element.empty() ? std::nullopt
                               : std::optional{source.integer(element, 0, most_count)};
    };
    const auto bytes = [&](const char* name) {
        const pugi::xml_node element = gpu.child(name);
        return element.empty() ? std::nullopt
                               : std::optional{source.number(element, 0, most_bytes)};
    };
    Card card{.type = text_of(gpu.child("divvy_type")),
              .number = count("divvy_number").value_or(0),
              .model = text_of(gpu.child("divvy_model")),
              .units = count("divvy_units"),
              .memory = bytes("divvy_memory"),
              .peak_flops = source.number(gpu.child("divvy_peak_flops"), 0, most_flops),
              .opencl = source.flag(gpu.child("divvy_opencl")),
              .cuda = source.flag(gpu.child("divvy_cuda")),
              .share = source.number(gpu.child("divvy_share"), 0, 1),
              .slice_units = count("divvy_slice_units"),
              .slice_memory = bytes("divvy_slice_memory"),
              .most_tasks = count("divvy_max_tasks"),
              .is_split = source.flag(gpu.child("divvy_split")),
              .is_excluded = source.flag(gpu.child("divvy_excluded"))};
    if (const pugi::xml_node fp64 = gpu.child("divvy_fp64")) card.fp64 = source.flag(fp64);
    for (const pugi::xml_node app : gpu.children("divvy_excluded_app"))
        card.excluded_apps.push_back(text_of(app));
    return card;
}

std::vector<Card> read_all_cards(XmlSource& source, pugi::xml_node list) {
    std::vector<Card> cards;
    for (const pugi::xml_node gpu : list.children("divvy_gpu"))
        cards.push_back(read_card(source, gpu));
    return cards;
}

// Stock's elements are read as leniently as the server does.
double figure(pugi::xml_node parent, const char* name) {
    return parent.child(name).text().as_double();
}

std::string type_described_by(pugi::xml_node coproc) {
    const std::string_view name = coproc.name();
    if (name == "coproc_cuda") return "NVIDIA";
    if (name == "coproc_ati") return "ATI";
    if (name.starts_with("coproc_")) return std::string{name.substr(7)};
    return text_of(coproc.child("type"));
}

Figures figures_of(pugi::xml_node coproc, const std::string& type) {
    Figures figures;
    int major = 0;
    int minor = 0;
    int release = 0;
    const std::string opencl =
        text_of(coproc.child("coproc_opencl").child("opencl_device_version"));
    if (std::sscanf(opencl.c_str(), "OpenCL %4d.%4d", &major, &minor) == 2)
        figures["opencl_version"] = 100 * major + minor;
    const std::string cal = text_of(coproc.child("CALVersion"));
    if (figure(coproc, "have_cal") != 0 &&
        std::sscanf(cal.c_str(), "%4d.%4d.%4d", &major, &minor, &release) == 3) {
        figures["driver_version"] = 1e7 * major + 1e4 * minor + release;
    }
    if (type != "NVIDIA") return figures;
    figures["nvidia_compcap"] = 100 * figure(coproc, "major") + figure(coproc, "minor");
    figures["cuda_version"] = figure(coproc, "cudaVersion");
    if (const double driver = figure(coproc, "drvVersion"); driver != 0)
        figures["driver_version"] = driver;
    return figures;
}

Description read_description(pugi::xml_node coproc) {
    constexpr double assumed_flops = 1e11;
    const pugi::xml_node opencl = coproc.child("coproc_opencl");
    const std::string type = type_described_by(coproc);
    const double flops = figure(coproc, "peak_flops");
    return {.type = type,
            .model = text_of(coproc.child("name")),
            .peak_flops = flops > 0 && flops <= most_flops ? flops : assumed_flops,
            .opencl = figure(coproc, "have_opencl") != 0,
            .opencl_fp64 = figure(opencl, "double_fp_config") != 0,
            .opencl_memory = figure(opencl, "global_mem_size"),
            .cuda_memory = figure(coproc, "totalGlobalMem"),
            .figures = figures_of(coproc, type)};
}

}  // namespace

Reading<Host> read_request(std::string_view bytes, const std::string& file) {
    XmlSource source{bytes, file, "scheduler_request"};
    const pugi::xml_node request = source.root();
    const pugi::xml_node info = request.child("host_info");
    const auto part = [&](const char* name) {
        return source.integer(request.child(name), 0, 9999);
    };
    Host host{.client_version = 10'000 * part("core_client_major_version") +
                                100 * part("core_client_minor_version") +
                                part("core_client_release"),
              .os_version = text_of(info.child("os_version")),
              .cpu_vendor = text_of(info.child("p_vendor")),
              .cpu_model = text_of(info.child("p_model")),
              .cpu_features = text_of(info.child("p_features")),
              .cpu_flops = figure(info, "p_fpops")};
    for (const pugi::xml_node coproc : request.child("coprocs").children()) {
        if (figure(coproc, "count") >= 1) host.descriptions.push_back(read_description(coproc));
    }
    if (const pugi::xml_node list = request.child("divvy_gpus"))
        host.cards = read_all_cards(source, list);
    return source.finish(std::move(host));
}

Reading<Host> load_request(const std::string& path) {
    const Reading<std::string> bytes = load_bytes(path);
    return bytes.error.empty() ? read_request(bytes.value, path) : Reading<Host>{{}, bytes.error};
}

Reading<std::vector<Card>> read_cards(std::string_view content) {
    XmlSource source{fmt::format("<divvy_gpus>{}</divvy_gpus>", content), "<divvy_gpus>",
                     "divvy_gpus"};
    return source.finish(read_all_cards(source, source.root()));
}

}  // namespace divvy::sched
