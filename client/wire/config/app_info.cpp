#include "wire/config/app_info.h"

#include <algorithm>

#include "model/base/names.h"
#include "wire/config/unparsed_elements.h"
#include "wire/records/fields.h"
#include "wire/records/records.h"

namespace divvy {
namespace {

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
        file.state = file_state::Present{};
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
    const XmlElement root = document->root();
    for (const XmlElement& element : root.children("app")) {
        const auto app = read_record<App>(element, result.problems, fields::app);
        if (std::ranges::count(result.value.apps, app.name, &App::name) == 0) {
            result.value.apps.push_back(app);
        }
    }
    for (const auto* name : {"file_info", "file"}) {
        for (const XmlElement& element : root.children(name)) read_file(element, exists, result);
    }
    for (const XmlElement& element : root.children("app_version")) {
        read_version(element, host_platform, result);
    }
    warn_of_unparsed(root, result.problems);
    std::ranges::stable_sort(result.problems, {}, &Problem::line);
    return result;
}

}  // namespace divvy
