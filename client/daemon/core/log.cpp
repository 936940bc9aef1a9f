#include "daemon/core/log.h"

#include <set>

#include "daemon/core/clock.h"
#include "host/process/terminal.h"
#include "model/base/text.h"
#include "view/local_time.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr std::size_t most_messages = 2000;
constexpr std::size_t longest_message = 2000;
constexpr std::size_t most_problems = 50;
constexpr std::size_t most_of_one_reply = 20;

}  // namespace

void Log::info(const Project& project, std::string_view text) {
    add(Urgency::info, project.display_name(), text);
}

void Log::error(const Project& project, std::string_view text) {
    add(Urgency::error, project.display_name(), text);
}

void Log::alert(const Project& project, std::string_view text) {
    add(Urgency::alert, project.display_name(), text);
}

void Log::report(const Problems& problems, const Problems& told) {
    std::vector<std::string> complaints;
    complaints.reserve(problems.size());
    std::set<std::string_view> causes;
    for (const Problem& problem : told) causes.insert(problem.cause);
    for (std::size_t i = 0; i < problems.size(); ++i) {
        if (!causes.contains(problems[i].cause)) {
            complaints.push_back(problems[i].text());
        } else if (i < most_problems) {
            notices_.post(notice_of(Notice::Kind::client, "", problems[i].text()));
        }
    }
    report(complaints);
}

void Log::report(const std::vector<std::string>& complaints) {
    for (std::size_t i = 0; i < std::min(complaints.size(), most_problems); ++i)
        alert(complaints[i]);
    if (complaints.size() > most_problems) {
        const std::string& last = complaints.back();
        alert(fmt::format("{} has {} more problems", last.substr(0, last.find(':')),
                          complaints.size() - most_problems));
    }
}

void Log::add_some(Urgency urgency, std::string_view project,
                   const std::vector<std::string>& texts) {
    const std::size_t shown = std::min(texts.size(), most_of_one_reply);
    for (std::size_t i = 0; i < shown; ++i) add(urgency, project, texts[i]);
    if (texts.size() > shown)
        add(Urgency::info, project,
            fmt::format("{} more such messages are left out", texts.size() - shown));
}

void Log::note_save(const Path& file, const Result<>& saved) {
    const std::string notice = file.filename().string() + " is not saved: ";
    saved ? notices_.withdraw(xml_escape(notice)) : alert(notice + saved.error());
}

void Log::withdraw_mended(std::string_view file, int since_number, const Problems& standing) {
    std::set<std::string> repeated;
    for (const Problem& problem : standing)
        repeated.insert(notice_of(Notice::Kind::client, "", problem.text()).html);
    for (const Message& message : messages_) {
        if (message.number > since_number) repeated.insert(xml_escape(message.text));
    }
    for (const Notice& notice : std::vector{notices_.all()}) {
        if (notice.html.starts_with(file) && !repeated.contains(notice.html))
            notices_.withdraw(notice.html);
    }
}

void Log::add(Urgency urgency, std::string_view project, std::string_view text) {
    messages_.push_back({last_number() + 1, wall_clock(), urgency, printable(project),
                         printable(text.substr(0, longest_message))});
    if (messages_.size() > most_messages) messages_.pop_front();
    const Message& message = messages_.back();
    if (urgency == Urgency::alert) {
        notices_.post(notice_of(Notice::Kind::client, message.project, message.text));
    }
    sink_(message);
}

Notice notice_of(Notice::Kind kind, std::string_view project, std::string_view text) {
    return {.kind = kind,
            .project = plain_name(project),
            .html = xml_escape(printable(text.substr(0, longest_message))),
            .created = wall_clock(),
            .arrived = wall_clock(),
            .publisher = plain_name(project)};
}

std::string log_line(const Message& message) {
    return fmt::format("{} [{}] {}", local_time(message.time, "%d-%b-%Y %H:%M:%S"),
                       message.project.empty() ? "---" : message.project, message.text);
}

void print_to_stdout(const Message& message) {
    show_now(log_line(message) + '\n');
}

void print_to_file(const Message& message, const Path& path) {
    constexpr Bytes longest_file{2 << 20};
    if (size_of_file(path) > longest_file) move_file(path, Path{path}.replace_extension(".old"));
    append_to_file(path, log_line(message) + '\n');
}

}  // namespace divvy
