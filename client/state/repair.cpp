#include "state/repair.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "model/base/boinc_codes.h"
#include "state/lifecycle.h"

namespace divvy {
namespace {

class Repairer {
public:
    Repairer(const State& state, const DiskFacts& disk, Time now) : disk_{disk}, now_{now} {
        for (const Project& project : state.projects) {
            for (const Task& task : project.tasks) {
                if (task.has_work_left() && task.progress)
                    claimants_[task.progress->slot].insert(project.id_of(task));
            }
        }
    }

    void mend(Project& project) {
        drop_doubles(project);
        if (!project.anonymous_platform) require_signatures(project);
        for (auto& [name, file] : project.files) check_download(project, file);
        for (Task& task : project.tasks) {
            check_state(project, task);
            if (task.state == TaskState::uploading && !task.ready_to_report) {
                check_outputs(project, task);
            }
            if (!task.has_work_left()) continue;
            check_slot(project, task);
            check_needs(project, task);
        }
    }

    std::vector<Repair> take_repairs() { return std::move(repairs_); }

private:
    void note(const Project& project, const Task& task, const std::string& what) {
        repairs_.push_back({project.display_name(), fmt::format("Task {} {}", task.name, what)});
    }

    void drop_doubles(Project& project) {
        std::unordered_set<std::string> names(project.tasks.size());
        std::erase_if(project.tasks, [&](const Task& task) {
            if (!task.name.empty() && names.insert(task.name).second) return false;
            note(project, task, "is listed twice or has no name; that entry is dropped");
            return true;
        });
    }

    // Stock BOINC can be told to accept apps without.
    static void require_signatures(Project& project) {
        for (const AppVersion& version : project.versions) {
            for (const FileRef& ref : version.files) {
                if (File* const file = project.file(ref.file_name)) file->require_signature();
            }
        }
    }

    void check_download(const Project& project, File& file) {
        if (file.status > file_present) file.status = file_absent;
        if (!file.is_present() || !file.upload_urls.empty()) return;
        const std::optional<Bytes> size = disk_.size_of(project, file.name);
        const bool has_known_size =
            disk_.trusts_sizes && file.size > Bytes{} && !file.download_urls.empty();
        if (size && (!has_known_size || size == file.size)) return;
        file.status = file_absent;
        repairs_.push_back({project.display_name(),
                            fmt::format("The file {} is gone or has the wrong size", file.name)});
    }

    void check_state(const Project& project, Task& task) {
        const bool is_known =
            TaskState::received <= task.state && task.state <= TaskState::upload_failed;
        // A failed download is reported in the state in which it failed, but with an exit status.
        const bool is_premature =
            task.ready_to_report && task.exit_status == 0 &&
            (task.state <= TaskState::ready || task.state == TaskState::uploading);
        if (is_known && !is_premature) return;
        note(project, task, "was in an impossible state, and goes on");
        task.ready_to_report = false;
        if (!is_known) task.state = TaskState::downloading;
    }

    void check_outputs(Project& project, Task& task) {
        const auto is_lost = [&](const FileRef& ref) {
            const File* const file = project.file(ref.file_name);
            if (file == nullptr || (file->status == file_absent && !file->uploaded)) {
                return !ref.optional;
            }
            return file->awaits_upload() && disk_.size_of(project, file->name) != file->size;
        };
        if (std::ranges::none_of(task.outputs, is_lost)) return;
        fail(project, task, {code::upload_failed, "its output is gone or has changed"});
    }

    // Of two tasks with one slot, it is not known whose files are in it.
    void check_slot(const Project& project, Task& task) {
        if (!task.progress) return;
        const int slot = task.progress->slot;
        if (disk_.has_slot(slot) && claimants_[slot].size() == 1) return;
        task.progress.reset();
        note(project, task, "has lost its slot, and starts again");
    }

    // The user's own apps may come back with a corrected app_info.xml, so their tasks wait.
    void check_needs(Project& project, Task& task) {
        if (project.workunit_of(task) == nullptr) {
            return fail(project, task, {code::could_not_start, "its workunit is missing"});
        }
        if (project.version_of(task) == nullptr && !project.anonymous_platform) {
            return fail(project, task, {code::could_not_start, "its app version is missing"});
        }
        for (const FileRef& ref : task.outputs) {
            if (project.file(ref.file_name) != nullptr) continue;
            return fail(project, task, {code::could_not_start, unknown_file(ref)});
        }
        for (const FileRef* ref : project.files_needed_by(task)) {
            const File* const file = project.file(ref->file_name);
            if (file != nullptr && file->is_present()) continue;
            task.state = TaskState::downloading;
            if (file != nullptr && (file->is_user_file || !file->download_urls.empty())) continue;
            return fail(project, task, {code::download_failed, unknown_file(*ref)});
        }
    }

    static std::string unknown_file(const FileRef& ref) {
        return fmt::format("the state file does not say where {} belongs", ref.file_name);
    }

    void fail(Project& project, Task& task, const TaskFailure& failure) {
        fail_task(project, task, failure, now_);
        note(project, task, "is reported as failed: " + failure.message);
    }

    const DiskFacts& disk_;
    Time now_;
    std::map<int, std::set<TaskId>> claimants_;  // by slot
    std::vector<Repair> repairs_;
};

}  // namespace

std::vector<Repair> repair(State& state, const DiskFacts& disk, Time now) {
    for (ModeSetting* mode : {&state.run_mode, &state.gpu_mode, &state.network_mode}) {
        if (mode->lasting < Mode::always || mode->lasting > Mode::off) *mode = {};
    }
    Repairer repairer{state, disk, now};
    for (Project& project : state.projects) repairer.mend(project);
    return repairer.take_repairs();
}

}  // namespace divvy
