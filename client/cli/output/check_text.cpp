#include "cli/output/check_text.h"

#include "model/base/text.h"

namespace divvy {
namespace {

bool is_block(const Setting& setting) {
    return !setting.value;
}

std::string assignment(const Setting& setting) {
    return fmt::format("{} = {}", setting.name, printable(value_text(*setting.value)));
}

void add_setting_lines(std::vector<std::string>& lines, const std::vector<Setting>& settings,
                       const std::string& indent) {
    for (const Setting& setting : settings) {
        if (!is_block(setting)) {
            lines.push_back(indent + assignment(setting));
        } else if (setting.may_repeat && std::ranges::none_of(setting.members, is_block)) {
            std::vector<std::string> parts(setting.members.size());
            std::ranges::transform(setting.members, parts.begin(), assignment);
            lines.push_back(fmt::format("{}{}: {}", indent, setting.name, join(parts, ", ")));
        } else {
            lines.push_back(indent + setting.name + ':');
            add_setting_lines(lines, setting.members, indent + "  ");
        }
    }
}

std::string problem_line(const Problem& problem, const Style& style) {
    const std::string place =
        problem.line > 0 ? fmt::format("{}:{}:", problem.file, problem.line) : problem.file + ':';
    return fmt::format("{} {}{}", style.bold(printable(place)),
                       problem.severity == Severity::warning ? "warning: " : "",
                       printable(problem.cause));
}

}  // namespace

std::vector<std::string> render_checks(const std::vector<FileCheck>& checks, const Style& style) {
    std::vector<std::string> lines;
    for (const FileCheck& check : checks) {
        if (check.kind.empty() || (check.settings.all().empty() && !check.is_usable())) continue;
        lines.push_back(fmt::format("{} ({})", style.bold(printable(check.path)), check.kind));
        add_setting_lines(lines, check.settings.all(), "  ");
        if (check.settings.all().empty()) lines.push_back(style.faint("  nothing is set"));
        lines.emplace_back();
    }
    int errors = 0;
    int warnings = 0;
    for (const FileCheck& check : checks) {
        for (const Problem& problem : check.problems) {
            ++(problem.severity == Severity::error ? errors : warnings);
            lines.push_back(problem_line(problem, style));
        }
    }
    std::string outcome = errors > 0 ? "Not usable: " + counted(errors, "error") : "Usable";
    if (warnings > 0) outcome += ", with " + counted(warnings, "warning");
    lines.push_back(outcome + '.');
    return lines;
}

}  // namespace divvy
