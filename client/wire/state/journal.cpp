#include "wire/state/journal.h"

#include <algorithm>
#include <vector>
#include "model/base/text.h"
#include "wire/records/records.h"

namespace divvy {
namespace {

constexpr std::string_view magic = "divvy-journal ";
constexpr int journal_format = 1;

bool is_whole_entry(std::string_view text) {
    const auto document = XmlDocument::from_disk(std::string{text}, "entry", "");
    return document &&
           std::ranges::none_of(document->root().children(), [](const XmlElement& record) {
               return record.loose_text() && !record.children().empty();
           });
}

struct JournalEntries {
    std::vector<std::string_view> whole;
    bool has_damage = false;
};

// After damage the next entry is found by its first line, which nothing inside an entry resembles.
JournalEntries entries_in(std::string_view journal) {
    constexpr std::string_view opening = "\n<entry>";
    JournalEntries entries;
    for (std::size_t at = journal.find(opening); at != std::string_view::npos;) {
        const std::string_view line =
            journal.substr(journal.substr(0, at).find_last_not_of("0123456789") + 1);
        const auto length =
            static_cast<std::size_t>(parse_integer(line.substr(0, line.find('\n'))).value_or(0));
        const std::size_t next = journal.find(opening, at + 1);
        const std::string_view stretch = journal.substr(at + 1, next - at - 1);
        const bool is_whole = length <= stretch.size() && is_whole_entry(stretch.substr(0, length));
        if (is_whole) entries.whole.push_back(stretch.substr(0, length));

        const bool is_unwritten =
            next == std::string_view::npos &&
            (!contains(stretch, "</entry>") || stretch.find('\0') != std::string_view::npos);
        const std::string_view after = stretch.substr(is_whole ? length : 0);
        const bool is_followed_well =
            is_whole && (next == std::string_view::npos ? !contains(after, "</entry>")
                                                        : parse_integer(after).has_value());
        if (!is_followed_well && !is_unwritten) entries.has_damage = true;
        at = next;
    }
    return entries;
}

bool is_behind(const Task& recorded, const Task& task) {
    return !task.has_work_left() && recorded.state.index() < task.state.index();
}

bool apply_entry(std::string_view text, State& state, bool may_be_stale) {
    const auto document = XmlDocument::from_boinc(std::string{text}, "entry", "journal");
    if (!document) return false;
    const XmlElement entry = document->root();
    Project* const project = state.project(entry.child("master_url").text());
    Problems problems;
    Task recorded = read_stored_task(entry.child("result"), problems);
    Task* const task = project == nullptr ? nullptr : project->task(recorded.name);
    if (task == nullptr || (may_be_stale && is_behind(recorded, *task))) return false;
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

std::optional<int> format_of(std::string_view journal) {
    return journal.starts_with(magic) ? parse_integer(between(journal, magic, " ").value_or(""))
                                      : std::nullopt;
}

bool has_whole_header(std::string_view journal) {
    return format_of(journal) && !has_controls(journal.substr(0, journal.find('\n')));
}

Result<int> replay(std::string_view journal, State& state, bool may_be_stale) {
    if (const std::optional<int> format = format_of(journal); format > journal_format) {
        return failure("it is in format {}, from a later version of Divvy", *format);
    }
    int applied = 0;
    for (const std::string_view entry : entries_in(journal).whole)
        applied += apply_entry(entry, state, may_be_stale) ? 1 : 0;
    return applied;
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
    const std::string_view first_line = journal.substr(0, journal.find('\n'));
    // A first line that is damaged may well have named this state file.
    if (!has_whole_header(journal)) return replay(journal, state, true);
    return contains(first_line, state_md5) ? replay(journal, state, false) : 0;
}

Result<int> replay_journal_after_salvage(std::string_view journal, State& state) {
    return replay(journal, state, true);
}

bool is_damaged_journal(std::string_view journal) {
    if (journal.empty()) return false;
    const std::string_view before_first = journal.substr(0, journal.find("\n<entry>"));
    return !has_whole_header(journal) || contains(before_first, "</entry>") ||
           entries_in(journal).has_damage;
}

}  // namespace divvy
