#include "datadir/check.h"

#include <algorithm>

#include "datadir/project_files.h"
#include "model/base/text.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

struct RootTag {
    std::string name;
    int line = 1;
};

// The root must be found even in a file that does not parse. Names are ASCII, so UTF-16 only needs
// its zero bytes dropped.
RootTag root_tag_in(std::string text) {
    std::erase(text, '\0');
    std::size_t at = text.find('<');
    while (at != std::string::npos && (text[at + 1] == '?' || text[at + 1] == '!'))
        at = text.find('<', text.find(text.compare(at, 4, "<!--") == 0 ? "-->" : ">", at));
    if (at == std::string::npos) return {};
    return {text.substr(at + 1, text.find_first_of(" \t\r\n/>", at + 1) - at - 1),
            1 + static_cast<int>(std::count(text.data(), text.data() + at, '\n'))};
}

// Null if there is none.
template <class Predicate>
const FileKind* kind_where(Predicate fits) {
    const auto found = std::ranges::find_if(file_kinds(), fits);
    return found == file_kinds().end() ? nullptr : &*found;
}

const FileKind* kind_named(const std::string& name) {
    return kind_where([&](const FileKind& kind) { return kind.is_named(name); });
}

FileCheck remark(const Path& path, Severity severity, std::string cause, int line = 0) {
    return {.path = path.string(), .problems = {{severity, path.string(), line, std::move(cause)}}};
}

FileCheck of_unknown_kind(const Path& path, const RootTag& root) {
    if (root.name.empty() || printable(root.name) != root.name)
        return remark(path, Severity::error, "it holds no XML element", 1);
    std::vector<std::string_view> roots;
    for (const FileKind& kind : file_kinds()) roots.push_back(kind.root);
    const std::optional<std::string_view> likely = closest(root.name, roots);
    return remark(path, Severity::error,
                  fmt::format("<{}> is not the root of any file that the client reads{}",
                              root.name.substr(0, 40),
                              likely ? fmt::format("; did you mean <{}>?", *likely) : ""),
                  root.line);
}

// Absent if it is no data directory. What is wrong with its files is said when each is checked.
std::optional<State> state_of_directory(const DataDir& dir) {
    State state;
    auto parsed = read_file(dir / state_file, longest_state_file).and_then([](std::string text) {
        return read_state(std::move(text), state_file);
    });
    if (parsed) state = std::move(parsed->value);
    load_accounts(dir, state);
    if (!parsed && state.projects.empty()) return std::nullopt;
    for (Project& project : state.projects) load_app_info(dir, state.host, project);
    return state;
}

Path whole_path(const Path& folder) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(folder / ".", ignored) / "";
}

class FolderChecker {
public:
    // `folder` is a data directory, a project's folder in one, or neither.
    FolderChecker(const Path& folder, const DeviceSource& devices) : devices_{devices} {
        const Path whole = whole_path(folder.empty() ? "." : folder).parent_path();
        const bool is_of_project = whole.parent_path().filename() == "projects";
        state_ =
            state_of_directory(DataDir{is_of_project ? whole.parent_path().parent_path() : whole});
        if (is_of_project) own_project_folder_ = whole.filename().string();
    }

    FileCheck check_file(const Path& path) const {
        return check_as(nullptr, path, own_project_folder_);
    }

    std::vector<FileCheck> check_folder(const Path& folder) {
        look_in(folder, own_project_folder_);
        for (const Path& inner : entries_of(folder / "projects"))
            look_in(inner, inner.filename().string());
        if (!checks_.empty() || state_) return std::move(checks_);
        // A collection of files under other names.
        for (const Path& path : entries_of(folder)) {
            if (path.extension() == ".xml") checks_.push_back(check_file(path));
        }
        if (checks_.empty())
            return {remark(folder, Severity::warning, "it holds no file that the client reads")};
        return std::move(checks_);
    }

private:
    const Project* project_in(const std::string& folder_name) const {
        if (!state_) return nullptr;
        for (const Project& project : state_->projects) {
            if (project_folder_name(project.url) == folder_name) return &project;
        }
        return nullptr;
    }

    FileCheck check_as(const FileKind* kind, const Path& path,
                       const std::string& project_folder) const {
        Result<std::string> bytes =
            read_file(path, size_of_file(path) ? longest_state_file : longest_usual_file);
        if (!bytes) return remark(path, Severity::error, bytes.error());
        const FileKind* const by_name = kind_named(path.filename().string());
        const bool is_xml = by_name == nullptr || !by_name->root.empty();
        const RootTag root = is_xml ? root_tag_in(*bytes) : RootTag{};
        if (kind == nullptr && !root.name.empty()) {
            kind = kind_where(
                [&](const FileKind& each) { return equal_ignoring_case(each.root, root.name); });
        }
        if (kind == nullptr) kind = by_name;
        if (kind == nullptr) return of_unknown_kind(path, root);

        auto [settings, problems] =
            kind->check({path, std::move(*bytes), state_ ? &*state_ : nullptr,
                         project_in(project_folder), devices_});
        if (by_name != nullptr && by_name->root != kind->root) {
            problems.push_back(
                {Severity::warning, "", root.line,
                 fmt::format("the client reads <{}> only from {}", kind->root, kind->file_name)});
        }
        for (Problem& problem : problems) problem.file = path.string();
        std::ranges::stable_sort(problems, {}, &Problem::line);
        return {path.string(), std::string{kind->root.empty() ? kind->file_name : kind->root},
                std::move(settings), std::move(problems)};
    }

    // Why the client would not read a file of that kind there.
    std::optional<std::string> misplacement(const FileKind& kind,
                                            const std::string& project_folder) const {
        if (!kind.is_in_project_folder && !project_folder.empty())
            return "it is ignored here; it belongs in the data directory itself";
        if (!kind.is_in_project_folder || !state_ || project_in(project_folder) != nullptr)
            return std::nullopt;
        return project_folder.empty()
                   ? "it is ignored here; it belongs in a project's folder under projects/"
                   : "it is ignored, as this is not the folder of an attached project";
    }

    void look_in(const Path& folder, const std::string& project_folder) {
        for (const Path& path : entries_of(folder)) {
            const std::string name = path.filename().string();
            const FileKind* const kind = kind_named(name);
            if (kind == nullptr) {
                warn_if_misnamed(path);
            } else if (const std::optional<std::string> why = misplacement(*kind, project_folder)) {
                checks_.push_back(remark(path, Severity::warning, *why));
            } else if (kind->is_read_from_disk) {
                checks_.push_back(check_as(kind, path, project_folder));
            }
        }
    }

    // Notepad adds ".txt", and Windows hides the ".xml" that is then typed again.
    void warn_if_misnamed(const Path& path) {
        for (const std::string& meant :
             {lower_case(path.filename().string()), lower_case(path.stem().string())}) {
            const std::string suffix = lower_case(path.extension().string());
            const FileKind* const kind = kind_named(meant);
            if (kind == nullptr || path_exists(path.parent_path() / meant) ||
                (suffix != ".txt" && suffix != ".xml")) {
                continue;
            }
            return checks_.push_back(remark(
                path, Severity::warning, "it is ignored under this name; rename it to " + meant));
        }
    }

    const DeviceSource& devices_;
    std::optional<State> state_;
    std::string own_project_folder_;
    std::vector<FileCheck> checks_;
};

}  // namespace

std::vector<FileCheck> check_path(const Path& path, const DeviceSource& devices) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error))
        return {FolderChecker{path.parent_path(), devices}.check_file(path)};
    const std::filesystem::directory_iterator trial{path, error};
    if (error) return {remark(path, Severity::error, "cannot read it: " + error.message())};
    return FolderChecker{path, devices}.check_folder(path);
}

}  // namespace divvy
