#include "wire/config/situation_file.h"

#include <algorithm>

#include "model/base/names.h"
#include "model/config/policy.h"
#include "wire/config/settings_reader.h"

namespace divvy {
namespace {

constexpr Seconds minute = std::chrono::minutes{1};
constexpr Seconds hour = std::chrono::hours{1};
constexpr Seconds day = std::chrono::days{1};

std::optional<Seconds> time_in(SettingsReader& in, std::string_view name, Seconds unit,
                               double least) {
    const std::optional<double> count = in.number(name, least, 1e6);
    return count ? std::optional{*count * unit} : std::nullopt;
}

std::optional<Bytes> mebibytes_in(SettingsReader& in, std::string_view name) {
    const std::optional<double> count = in.number(name, 0, 1e8);
    return count ? std::optional{Bytes{1 << 20}.times(*count)} : std::nullopt;
}

std::optional<double> gflops_in(SettingsReader& in, std::string_view name) {
    const std::optional<double> count = in.number(name, 0.001, 1e9);
    return count ? std::optional{*count * 1e9} : std::nullopt;
}

// As in <idle_celsius> and <busy_celsius>, which go together.
void read_response(SettingsReader& in, const XmlElement& block,
                   const std::array<std::string_view, 2>& names,
                   std::optional<double> SensorReadings::*figure, Response& response) {
    const std::optional<double> idle = response.idle.*figure = in.number(names[0], 0, 5000);
    const std::optional<double> busy = response.busy.*figure = in.number(names[1], 0, 5000);
    if (busy && !(idle && idle < busy)) {
        in.reject(block.child(names[1]), fmt::format("more than an <{}> beside it", names[0]));
    } else if (idle && !busy) {
        in.reject(block.child(names[0]), fmt::format("less than a <{}> beside it", names[1]));
    }
}

Device read_gpu(const XmlElement& block, Response& response, Problems& problems) {
    constexpr std::int64_t full_fp64 = 63;
    SettingsReader in{block, problems};
    const std::string type = in.gpu_type("type").value_or(std::string{nvidia_type});
    Device device{.platform = "simulation",
                  .is_gpu = true,
                  .name = in.text("name").value_or(""),
                  .vendor = vendor_name(type),
                  .pci_address = in.text("pci_address").value_or(""),
                  .units = in.integer("compute_units", 1, most_compute_units),
                  .memory = mebibytes_in(in, "memory_mib"),
                  .double_fp_config = in.flag("fp64").value_or(true) ? full_fp64 : 0,
                  .splits = in.flag("splits").value_or(false),
                  .double_flops = gflops_in(in, "fp64_gflops"),
                  .stated_flops = gflops_in(in, "gflops").value_or(1e12)};
    if (type == nvidia_type) device.cuda_index = 0;
    device.drives_display = in.flag("drives_display");
    read_response(in, block, {"idle_celsius", "busy_celsius"}, &SensorReadings::celsius, response);
    read_response(in, block, {"idle_watts", "busy_watts"}, &SensorReadings::watts, response);
    read_response(in, block, {"idle_fan_percent", "busy_fan_percent"}, &SensorReadings::fan_percent,
                  response);
    in.warn_of_the_rest();
    return device;
}

AppDescription read_app(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    AppDescription app{.name = in.required_text("name").value_or(""),
                       .plan_class = in.text("plan_class"),
                       .gpu_type = in.gpu_type("gpu_type"),
                       .cpus = in.number("cpus", 0.001, 1e5),
                       .memory = mebibytes_in(in, "memory_mib"),
                       .gpu_memory = mebibytes_in(in, "gpu_memory_mib"),
                       .used_gpu_memory = mebibytes_in(in, "used_gpu_memory_mib"),
                       .non_cpu_intensive = in.flag("non_cpu_intensive"),
                       .runtime = time_in(in, "minutes", minute, 0.1),
                       .estimate = time_in(in, "estimated_minutes", minute, 0.1),
                       .least_mixed = time_in(in, "mixed_minutes", minute, 0.1),
                       .most_mixed = time_in(in, "most_mixed_minutes", minute, 0.1),
                       .busy = in.get<Share>("busy_percent", {takes::Kind::percent, 1, 100}),
                       .spread = in.percent("spread_percent").value_or(Share{}),
                       .checkpoint_interval = time_in(in, "checkpoint_seconds", Seconds{1}, 0),
                       .time_allowed = time_in(in, "deadline_days", day, 0.001),
                       .credit = in.number("credit", 0, 1e12),
                       .cpu_use = in.number("cpu_use", 0, 1e5),
                       .needs_fp64 = in.flag("needs_fp64"),
                       .is_sent = in.flag("sent"),
                       .queued = in.integer("queued", 0, 100'000).value_or(0),
                       .done = in.percent("done_percent").value_or(Share{}),
                       .line = block.line()};
    app.gpus = in.get<Share>("gpus", takes::number(0.01, 64));
    if (app.most_mixed && !(app.least_mixed && app.least_mixed <= app.most_mixed)) {
        in.reject(block.child("most_mixed_minutes"), "no less than a <mixed_minutes> beside it");
    }
    in.warn_of_the_rest();
    return app;
}

ProjectDescription read_project_description(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    ProjectDescription project{.url = canonical_url(in.required_text("url").value_or("")),
                               .name = in.text("name"),
                               .resource_share = in.number("resource_share", 0, 1e12)};
    for (const XmlElement& app : in.blocks("app")) project.apps.push_back(read_app(app, problems));
    in.warn_of_the_rest();
    return project;
}

Event read_event(const XmlElement& block, Problems& problems) {
    SettingsReader in{block, problems};
    Event event{.start = time_in(in, "at_hour", hour, 0).value_or(Seconds{}),
                .period = time_in(in, "every_hours", hour, 0.01),
                .url = in.text("url").value_or(""),
                .line = block.line()};
    event.length = time_in(in, "hours", hour, 0.001).value_or(event.length);
    if (in.required_text("kind")) {
        event.kind =
            in.get<Event::Kind>("kind", takes::one_of(event_kind_names)).value_or(Event::Kind{});
    }
    if (event.kind == Event::Kind::program)
        event.program = in.required_text("program").value_or("");
    if (event.kind == Event::Kind::other_use) {
        if (in.required_text("percent")) event.use = in.percent("percent").value_or(Share{});
        event.gpu_memory = mebibytes_in(in, "gpu_memory_mib").value_or(Bytes{});
    }
    if (event.period && *event.period <= event.length) {
        in.reject(block.child("every_hours"), "more than an <hours> beside it");
    }
    if (!event.url.empty() && event.kind != Event::Kind::suspend &&
        event.kind != Event::Kind::no_work) {
        in.warn(block.child("url"),
                "<url> is ignored, as only suspend and no_work are for one project");
        event.url.clear();
    }
    in.warn_of_the_rest();
    return event;
}

}  // namespace

Parsed<Situation> read_situation(std::string_view bytes, const std::string& file) {
    const XmlDocument::Loaded document = XmlDocument::from_user(bytes, "simulation", file);
    if (!document) return {{}, {document.error()}};
    Problems problems;
    SettingsReader in{document->root(), problems};
    Situation situation{.file = file,
                        .cpus = in.integer("cpus", 1, 100'000),
                        .cpu_flops = gflops_in(in, "cpu_gflops"),
                        .memory = mebibytes_in(in, "memory_mib")};
    std::vector<Device> devices;
    for (const XmlElement& block : in.blocks("gpu")) {
        devices.push_back(read_gpu(block, situation.responses.emplace_back(), problems));
        devices.back().index = static_cast<int>(devices.size()) - 1;
    }
    read_response(in, document->root(), {"cpu_idle_celsius", "cpu_busy_celsius"},
                  &SensorReadings::celsius, situation.cpu_response);
    if (in.flag("no_gpus").value_or(false)) {
        situation.devices.emplace();
    } else if (!devices.empty()) {
        situation.devices = devices;
    }
    for (const XmlElement& block : in.blocks("project"))
        situation.projects.push_back(read_project_description(block, problems));
    for (const XmlElement& block : in.blocks("event"))
        situation.events.push_back(read_event(block, problems));
    in.warn_of_the_rest();
    std::ranges::stable_sort(problems, {}, &Problem::line);
    return {situation, problems};
}

}  // namespace divvy
