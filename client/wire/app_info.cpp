#include "wire/app_info.h"

#include <algorithm>
#include <array>

#include "model/names.h"
#include "wire/fields.h"
#include "wire/records.h"
#include "wire/settings_reader.h"

namespace divvy {
namespace {

constexpr auto version_elements = std::to_array<std::string_view>(
    {"app_name", "version_num", "platform", "avg_ncpus", "flops", "plan_class", "api_version",
     "coproc", "cmdline", "file_prefix", "gpu_ram", "is_wrapper", "file_ref", "max_ncpus",
     "needs_network", "dont_throttle", "divvy_needs"});
constexpr auto ref_elements = std::to_array<std::string_view>(
    {"file_name", "open_name", "main_program", "copy_file", "optional", "no_validate"});
constexpr auto coproc_elements = std::to_array<std::string_view>({"type", "count"});

void warn_of_unknown(const XmlElement& parent, std::span<const std::string_view> known,
                     Problems& problems) {
    for (const XmlElement& element : parent.children()) {
        if (std::ranges::none_of(known, [&](std::string_view name) { return element.is(name); })) {
            problems.push_back(unknown_element(element, parent, known));
        }
    }
}

// Why the version cannot be used, if it cannot.
std::optional<std::string> defect(const AppVersion& version, const AppCatalog& catalog) {
    if (std::ranges::count(catalog.apps, version.app_name, &App::name) == 0) {
        return fmt::format("no <app> is named \"{}\"", version.app_name);
    }
    for (const FileRef& ref : version.files) {
        if (std::ranges::count(catalog.files, ref.file_name, &File::name) == 0) {
            return fmt::format("no <file_info> is named \"{}\"", ref.file_name);
        }
        if (!is_safe_file_name(ref.logical_name())) {
            return fmt::format("\"{}\" leads out of the task's folder", ref.logical_name());
        }
    }
    if (std::ranges::none_of(version.files, &FileRef::main_program)) {
        return "no <file_ref> has <main_program/>";
    }
    if (version.gpu && version.gpu->type.empty()) return "<coproc> lacks <type>";
    return std::nullopt;
}

void read_version(const XmlElement& element, const std::string& host_platform,
                  Parsed<AppCatalog>& result) {
    Problems problems;
    warn_of_unknown(element, version_elements, problems);
    warn_of_unknown(element.child("coproc"), coproc_elements, problems);
    for (const XmlElement& ref : element.children("file_ref")) {
        warn_of_unknown(ref, ref_elements, problems);
    }
    AppVersion version = read_app_version(element, problems);
    if (version.platform.empty()) version.platform = host_platform;
    if (const auto why = defect(version, result.value)) {
        problems.push_back(
            element.problem(Severity::error, "this app version is left out: " + *why));
    }
    if (!has_error(problems)) result.value.versions.push_back(version);
    result.problems.insert(result.problems.end(), problems.begin(), problems.end());
}

void read_file(const XmlElement& element, const std::function<bool(const std::string&)>& exists,
               Parsed<AppCatalog>& result) {
    RecordReader in{element, result.problems};
    File file = read_file_description(in);
    if (!is_safe_file_name(file.name)) {
        return result.problems.push_back(element.problem(
            Severity::error, fmt::format("\"{}\" is no file in the project's folder", file.name)));
    }
    if (exists(file.name)) {
        file.status = file_present;
    } else {
        result.problems.push_back(element.problem(
            Severity::warning, fmt::format("{} is not in the project's folder", file.name)));
    }
    file.download_urls.clear();
    result.value.files.push_back(file);
}

}  // namespace

Parsed<AppCatalog> read_app_info(std::string_view bytes, const std::string& file,
                                 const std::string& host_platform,
                                 const std::function<bool(const std::string&)>& exists) {
    const XmlDocument::Loaded document = XmlDocument::from_user(bytes, "app_info", file);
    if (!document) return {{}, {document.error()}};

    Parsed<AppCatalog> result;
    SettingsReader in{document->root(), result.problems};
    for (const XmlElement& element : in.blocks("app")) {
        const auto app = read_record<App>(element, result.problems, fields::app);
        if (std::ranges::count(result.value.apps, app.name, &App::name) == 0) {
            result.value.apps.push_back(app);
        }
    }
    for (const auto* name : {"file_info", "file"}) {
        for (const XmlElement& element : in.blocks(name)) read_file(element, exists, result);
    }
    for (const XmlElement& element : in.blocks("app_version")) {
        read_version(element, host_platform, result);
    }
    in.warn_of_the_rest();
    std::ranges::stable_sort(result.problems, {}, &Problem::line);
    return result;
}

}  // namespace divvy
