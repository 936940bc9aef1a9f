#include "wire/config/app_config_file.h"

#include <algorithm>

#include "model/base/text.h"
#include "wire/config/settings_reader.h"

namespace divvy {
namespace {

constexpr double most_gpus = 64;
constexpr double most_cpus = 100'000;

// In this file 0 stands for "no limit" and for "as the project says".
std::optional<int> limit_in(SettingsReader& in, std::string_view name,
                            std::optional<int> earlier = std::nullopt) {
    const std::optional<int> most = in.integer(name, -1, 1'000'000);
    if (!most) return earlier;
    return *most > 0 ? most : std::nullopt;
}

std::optional<Share> gpus_in(SettingsReader& in, std::string_view name) {
    const Share gpus = in.get<Share>(name, {takes::Kind::fraction, 0, most_gpus}).value_or(Share{});
    return gpus.is_zero() ? std::nullopt : std::optional{gpus};
}

template <class T>
void lay_over(std::optional<T>& setting, const std::optional<T>& later) {
    if (later) setting = later;
}

// Stock BOINC ignores either figure without the other. Here each works alone.
void read_gpu_versions(const XmlElement& block, AppRule& rule, Problems& problems) {
    SettingsReader in{block, problems};
    lay_over(rule.gpu_usage, gpus_in(in, "gpu_usage"));
    lay_over(rule.cpu_usage, in.get<double>("cpu_usage", {takes::Kind::fraction, 0, most_cpus}));
    in.warn_of_the_rest();
}

void read_app(const XmlElement& block, AppConfig& config, Problems& problems) {
    SettingsReader in{block, problems};
    const std::optional<std::string> name = in.required_text("name");
    const AppRule* const earlier = name ? config.rule_for(*name) : nullptr;
    AppRule rule =
        earlier == nullptr ? AppRule{.name = name.value_or(""), .line = block.line()} : *earlier;
    rule.max_concurrent = limit_in(in, "max_concurrent", rule.max_concurrent);
    lay_over(rule.fraction_done_exact, in.flag("fraction_done_exact"));
    rule.report_immediately =
        in.flag("report_results_immediately").value_or(rule.report_immediately);
    for (const XmlElement& element : in.blocks("gpu_versions"))
        read_gpu_versions(element, rule, problems);
    for (const std::string_view misplaced : {"gpu_usage", "cpu_usage"}) {
        for (const XmlElement& element : in.blocks(misplaced)) {
            in.warn(element,
                    fmt::format("<{}> is ignored here; it belongs in <gpu_versions>", misplaced));
        }
    }
    in.warn_of_the_rest();
    if (!name) return;
    std::erase_if(config.apps, [&](const AppRule& each) { return each.name == rule.name; });
    config.apps.push_back(rule);
}

void read_version(const XmlElement& block, AppConfig& config, Problems& problems) {
    SettingsReader in{block, problems};
    const std::optional<std::string> name = in.required_text("app_name");
    VersionRule rule{.app_name = name.value_or(""),
                     .plan_class = in.text("plan_class").value_or(""),
                     .cpus = in.number("avg_ncpus", 0, most_cpus),
                     .gpus = gpus_in(in, "ngpus"),
                     .command_line = in.text("cmdline").value_or(""),
                     .line = block.line()};
    if (rule.cpus == 0.0) rule.cpus.reset();
    in.warn_of_the_rest();
    if (name) config.versions.push_back(rule);
}

}  // namespace

Parsed<AppConfig> read_app_config(std::string_view bytes, const std::string& file) {
    Parsed<AppConfig> result;
    if (trim(bytes).empty()) return result;
    const XmlDocument::Loaded document = XmlDocument::from_user(bytes, "app_config", file);
    if (!document) return {{}, {document.error()}};

    AppConfig& config = result.value;
    SettingsReader in{document->root(), result.problems};
    config.max_concurrent = limit_in(in, "project_max_concurrent");
    config.report_immediately = in.flag("report_results_immediately").value_or(false);
    for (const XmlElement& block : in.blocks("app")) read_app(block, config, result.problems);
    for (const XmlElement& block : in.blocks("app_version"))
        read_version(block, config, result.problems);
    for (const XmlElement& element : in.blocks("max_concurrent")) {
        in.warn(element,
                "<max_concurrent> is ignored here; put it in an <app>, or use "
                "<project_max_concurrent>");
    }
    in.warn_of_the_rest();
    std::ranges::stable_sort(result.problems, {}, &Problem::line);
    return result;
}

}  // namespace divvy
