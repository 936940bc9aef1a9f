#include "model/state/project.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace divvy {
namespace {

auto* named(auto& records, std::string_view name) {
    const auto found =
        std::ranges::find_if(records, [&](const auto& record) { return record.name == name; });
    return found == records.end() ? nullptr : &*found;
}

// The same few tasks are looked up again and again.
auto* hinted(auto& project, std::string_view name) {
    constexpr std::size_t short_queue = 50;
    constexpr std::size_t hints = 4096;
    auto& tasks = project.tasks;
    if (tasks.size() <= short_queue) return named(tasks, name);
    project.task_hints.resize(hints);
    std::size_t& hint = project.task_hints[std::hash<std::string_view>{}(name) % hints];
    if (hint < tasks.size() && tasks[hint].name == name) return &tasks[hint];
    auto* const found = named(tasks, name);
    if (found != nullptr) hint = found - tasks.data();
    return found;
}

auto* keyed(auto& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

void add_job_version(Project& project, const Build& build) {
    if (!build.job.is_stated() || project.version_of(build) != nullptr) return;
    if (const AppVersion* sent = project.sent_version_of(build))
        project.job_versions.push_back(with_job_usage(*sent, build.job));
}

}  // namespace

Time Project::transfers_paused_until(Direction way) const {
    Time until;
    for (const auto& [server, retry] : server_retries) {
        if (server.first == way) until = std::max(until, retry.not_before);
    }
    return until;
}

bool Project::has_output_from(const Task& task) const {
    return std::ranges::any_of(task.outputs, [&](const FileRef& ref) {
        const File* const output = file(ref.file_name);
        return output != nullptr && (output->is<file_state::Uploaded>() || output->is_present());
    });
}

const App* Project::app(std::string_view app_name) const {
    return named(apps, app_name);
}

const File* Project::file(std::string_view file_name) const {
    return keyed(files, file_name);
}

File* Project::file(std::string_view file_name) {
    return keyed(files, file_name);
}

const Task* Project::task(std::string_view task_name) const {
    return hinted(*this, task_name);
}

Task* Project::task(std::string_view task_name) {
    return hinted(*this, task_name);
}

const Workunit* Project::workunit_of(const Task& task) const {
    return keyed(workunits, task.workunit_name);
}

const AppVersion* Project::version_of(const Task& task) const {
    return task.demand.build < 0 ? nullptr : version_of(builds[task.demand.build]);
}

const AppVersion* Project::version_of(const Build& build) const {
    const AppVersion* const sent = sent_version_of(build);
    if (sent == nullptr || !build.job.is_stated()) return sent;
    const auto key = [](const AppVersion& v) {
        return std::tie(v.version_num, v.app_name, v.platform, v.plan_class);
    };
    const auto found = std::ranges::find_if(job_versions, [&](const AppVersion& version) {
        return version.job == build.job && key(version) == key(*sent);
    });
    return found == job_versions.end() ? nullptr : &*found;
}

std::vector<const AppVersion*> Project::all_versions() const {
    std::vector<const AppVersion*> all;
    all.reserve(versions.size() + job_versions.size());
    for (const auto* some : {&versions, &job_versions}) {
        for (const AppVersion& version : *some) all.push_back(&version);
    }
    return all;
}

int Project::position_of(const AppVersion& version) const {
    return static_cast<int>(version.job.is_stated()
                                ? std::ssize(versions) + (&version - job_versions.data())
                                : &version - versions.data());
}

// A task stays with the build that it was sent for. The exceptions take the newest build of the
// same plan class: old servers name no version, and users renumber their own in app_info.xml.
const AppVersion* Project::sent_version_of(const Build& build) const {
    const AppVersion* newest = nullptr;
    for (const AppVersion& version : versions) {
        if (version.app_name != build.app_name || version.plan_class != build.plan_class) continue;
        const bool same_platform = build.platform.empty() || version.platform == build.platform;
        if (same_platform && version.version_num == build.version_num) return &version;
        if (newest == nullptr || version.version_num > newest->version_num) newest = &version;
    }
    return anonymous_platform || build.version_num == 0 ? newest : nullptr;
}

const AppVersionStats* Project::stats_of(const AppVersion& version) const {
    const auto found = std::ranges::find_if(version_stats, [&](const AppVersionStats& stats) {
        return stats.app == version.app_name && stats.plan_class == version.variant();
    });
    return found == version_stats.end() ? nullptr : &*found;
}

AppVersionStats& Project::stats_for(const AppVersion& version) {
    if (const AppVersionStats* known = stats_of(version))
        return version_stats[known - version_stats.data()];
    return version_stats.emplace_back(AppVersionStats{version.app_name, version.variant()});
}

void Project::link(Task& task) {
    const Workunit* const workunit = workunit_of(task);
    if (workunit == nullptr) return;
    const Build build{workunit->app_name, task.plan_class, task.platform, task.version_num,
                      workunit->usage().is_stated() ? workunit->usage() : JobUsage{}};
    add_job_version(*this, build);
    const auto index = static_cast<int>(std::ranges::find(builds, build) - builds.begin());
    if (index == std::ssize(builds)) builds.push_back(build);
    task.demand = {index, std::clamp(workunit->fpops_estimate, 0.0, 1e30),
                   std::clamp(workunit->memory_bound, Bytes{}, most_stated_memory)};
}

void Project::renew_job_versions() {
    job_versions.clear();
    if (std::ranges::none_of(builds, &JobUsage::is_stated, &Build::job)) return;
    std::set<int> in_use;
    for (const Task& task : tasks) in_use.insert(task.demand.build);
    in_use.erase(-1);
    for (const int build : in_use) add_job_version(*this, builds[build]);
}

AppVersion Project::version_to_run(const Task& task) const {
    AppVersion version = *version_of(task);
    if (version.job.is_stated())
        version.command_line = workunit_of(task)->overrides.or_blank().command_line;
    return app_config.applied_to(version);
}

bool Project::is_sporadic(const AppVersion& version) const {
    const App* const record = app(version.app_name);
    return record != nullptr && record->is_sporadic;
}

bool Project::is_non_cpu_intensive(const AppVersion& version) const {
    const App* const record = app(version.app_name);
    return non_cpu_intensive || (record != nullptr && record->non_cpu_intensive);
}

std::vector<const FileRef*> Project::files_needed_by(const Task& task) const {
    std::vector<const FileRef*> needed;
    if (const AppVersion* version = version_of(task)) {
        for (const FileRef& ref : version->files) needed.push_back(&ref);
    }
    if (const Workunit* workunit = workunit_of(task)) {
        for (const FileRef& ref : workunit->inputs) {
            if (!goes_without(ref)) needed.push_back(&ref);
        }
    }
    return needed;
}

bool Project::goes_without(const FileRef& input) const {
    if (!input.optional) return false;
    const File* const found = file(input.file_name);
    return found == nullptr || found->is<file_state::Failed>() ||
           (!found->is_present() && found->download_urls.empty());
}

}  // namespace divvy
