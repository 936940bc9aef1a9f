#include "wire/state/journal.h"

#include "model/base/text.h"
#include "wire/records/records.h"

namespace divvy {
namespace {

constexpr std::string_view magic = "divvy-journal ";
constexpr int journal_format = 1;

bool apply_entry(std::string_view text, State& state) {
    const auto document = XmlDocument::from_boinc(std::string{text}, "entry", "journal");
    if (!document) return false;
    const XmlElement entry = document->root();
    Project* const project = state.project(entry.child("master_url").text());
    Problems problems;
    Task recorded = read_stored_task(entry.child("result"), problems);
    Task* const task = project == nullptr ? nullptr : project->task(recorded.name);
    if (task == nullptr) return false;
    if (recorded.has_work_left() && task->progress() != nullptr)
        recorded.waiting()->progress = *task->progress();
    *task = recorded;
    project->link(*task);
    RecordReader in{entry, problems};
    in.field("njobs_success", project->succeeded);
    in.field("njobs_error", project->failed);
    for (const XmlElement& element : entry.children("file")) {
        const File file = read_stored_file(element, problems);
        project->files.insert_or_assign(file.name, file);
    }
    return true;
}

}  // namespace

std::string journal_header(std::string_view state_md5) {
    return fmt::format("{}{} {}\n", magic, journal_format, state_md5);
}

// Each entry follows a line with its length, so one that was cut short is known as such.
std::string journal_entry(const Project& project, const Task& task) {
    XmlWriter out{"entry"};
    out.field("master_url", project.url);
    out.field("njobs_success", project.succeeded);
    out.field("njobs_error", project.failed);
    write_stored_task(out, task);
    for (const FileRef& ref : task.outputs) {
        if (const File* file = project.file(ref.file_name)) write_stored_file(out, *file);
    }
    const std::string xml = out.finish();
    return fmt::format("{}\n{}", xml.size(), xml);
}

Result<int> replay_journal(std::string_view journal, std::string_view state_md5, State& state) {
    const std::optional<int> version = parse_integer(between(journal, magic, " ").value_or(""));
    if (version > journal_format && contains(journal.substr(0, journal.find('\n')), state_md5)) {
        return failure("it is in format {}, from a later version of Divvy", *version);
    }
    const std::string header = journal_header(state_md5);
    if (!journal.starts_with(header)) return 0;
    journal.remove_prefix(header.size());

    int applied = 0;
    for (std::size_t end = journal.find('\n'); end != std::string_view::npos;
         end = journal.find('\n')) {
        const auto length =
            static_cast<std::size_t>(parse_integer(journal.substr(0, end)).value_or(-1));
        journal.remove_prefix(end + 1);
        if (length > journal.size()) break;
        if (apply_entry(journal.substr(0, length), state)) ++applied;
        journal.remove_prefix(length);
    }
    return applied;
}

}  // namespace divvy
