#include "plan/limits/app_config_check.h"

#include <algorithm>
#include <set>

#include "model/base/text.h"

namespace divvy {
namespace {

std::optional<std::string> unknown_app(const Project& project, const std::string& name) {
    if (project.app(name) != nullptr) return std::nullopt;
    std::vector<std::string> known;
    known.reserve(project.apps.size());
    for (const App& app : project.apps) known.push_back(app.name);
    const std::vector<std::string_view> choices(known.begin(), known.end());
    const std::optional<std::string_view> likely = closest(name, choices);
    return fmt::format(
        "the project has sent no app \"{}\"; {}", name,
        likely ? fmt::format("did you mean {}?", *likely) : "it has " + join(known, ", "));
}

std::optional<std::string> misfit(const Project& project, const VersionRule& rule) {
    if (std::optional<std::string> unknown = unknown_app(project, rule.app_name)) return unknown;
    std::set<std::string> classes;
    for (const AppVersion& version : project.versions) {
        if (version.app_name != rule.app_name) continue;
        if (rule.matches(version)) {
            // Jobs may each bring a GPU of their own, as those of containers do.
            const bool has_gpu_jobs = std::ranges::any_of(
                project.job_versions,
                [&](const AppVersion& job) { return job.gpu && job.app_name == rule.app_name; });
            if (!rule.gpus || version.gpu || has_gpu_jobs || version.guest() == Guest::container)
                return std::nullopt;
            return "<ngpus> is ignored, as this version uses no GPU";
        }
        classes.insert('"' + version.plan_class + '"');
    }
    if (classes.empty()) return std::nullopt;
    return fmt::format("{} has no version of plan class \"{}\"; it has {}", rule.app_name,
                       rule.plan_class, join(std::vector(classes.begin(), classes.end()), ", "));
}

}  // namespace

Problems check_app_config(const Project& project, const std::string& file) {
    Problems problems;
    if (project.apps.empty()) return problems;
    const auto warn = [&](int line, const std::optional<std::string>& cause) {
        if (cause) problems.push_back({Severity::warning, file, line, *cause});
    };
    for (const AppRule& rule : project.app_config.apps)
        warn(rule.line, unknown_app(project, rule.name));
    for (const VersionRule& rule : project.app_config.versions)
        warn(rule.line, misfit(project, rule));
    std::ranges::stable_sort(problems, {}, &Problem::line);
    return problems;
}

}  // namespace divvy
