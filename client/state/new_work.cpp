#include "state/new_work.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "model/base/names.h"
#include "model/base/result.h"
#include "model/base/text.h"
#include "state/file_transitions.h"
#include "state/rules/backoff.h"
#include "state/stored_size.h"
#include "state/task_transitions.h"

namespace divvy {
namespace {

constexpr std::size_t most_apps = 1000;

// What a server may still add to its project's records. It is only worked out if a reply adds any.
class Room {
public:
    explicit Room(const Project& project) : project_{project} {}

    // For a record that may replace one of `old_size`.
    Result<> take(Bytes size, Bytes old_size = {}) {
        if (size <= old_size) return {};
        if (!used_) used_ = stored_size(project_);
        const Bytes wanted{used_->count + size.count - old_size.count};
        if (wanted > most_stored_for_project) {
            return failure("the project's records would pass the limit of {} MiB",
                           most_stored_for_project.mebibytes());
        }
        used_ = wanted;
        return {};
    }

private:
    const Project& project_;
    std::optional<Bytes> used_;
};

// With app_info.xml a server could have unsigned programs run. So it could with "./name" or "a//b",
// which are second names for a file that was signed.
bool may_server_use(const std::string& name) {
    if (!is_safe_file_name(name) || !is_plain_name(name) || name.ends_with('/')) return false;
    return std::ranges::none_of(split_lines(replace_all(lower_case(name), "/", "\n")),
                                [](const std::string& part) {
                                    return part.empty() || part == "." || part == "app_info.xml" ||
                                           part == "app_config.xml";
                                });
}

void renew_stickiness(File& file, const File& offered, Time now) {
    file.sticky = offered.sticky;
    file.sticky_until = offered.sticky && offered.sticky_lifetime > Seconds{0}
                            ? std::max(file.sticky_until, now + offered.sticky_lifetime)
                            : Time{};
}

Result<> add_file(Project& project, const File& offered, Time now, Room& room) {
    if (!may_server_use(offered.name))
        return failure("file \"{}\": a server may not use that name", plain_name(offered.name));
    const File* const known = project.file(offered.name);
    if (const Result<> fits =
            room.take(stored_size(offered), known == nullptr ? Bytes{} : stored_size(*known));
        !fits) {
        return failure("file {}: {}", offered.name, fits.error());
    }
    const auto [entry, is_new] = project.files.try_emplace(offered.name, offered);
    File& file = entry->second;
    if (file.is_user_file) return {};
    renew_stickiness(file, offered, now);
    if (!is_new && file.upload_urls.empty()) {
        file.download_urls = offered.download_urls;
        file.is_served_gzipped = offered.is_served_gzipped;
        file.executable = file.executable || offered.executable;
        if (!offered.signature.empty()) file.signature = offered.signature;
        if (file.is<file_state::Failed>()) {
            mark_missing(project, file);
            std::tie(file.md5, file.size) = std::pair{offered.md5, offered.size};
        }
    }
    // A task that is sent again may name another server for its outputs.
    const auto& urls = offered.upload_urls.empty() ? offered.download_urls : offered.upload_urls;
    if (!is_new && !file.upload_urls.empty() && file.download_urls.empty() && !urls.empty()) {
        file.upload_urls = urls;
        if (!offered.upload_certificate.empty())
            file.upload_certificate = offered.upload_certificate;
    }
    return {};
}

Result<> check_refs(const Project& project, const std::vector<FileRef>& refs) {
    for (const FileRef& ref : refs) {
        if (project.file(ref.file_name) == nullptr) {
            return failure("it needs the unknown file \"{}\"", plain_name(ref.file_name));
        }
        if (!is_safe_file_name(ref.logical_name()) || !is_plain_name(ref.logical_name())) {
            return failure("\"{}\" is not a safe file name", plain_name(ref.logical_name()));
        }
    }
    return {};
}

// Each gets a link under its logical name, in the project's folder.
Result<> set_own_files(Project& project, const std::vector<FileRef>& refs, Room& room) {
    Result<> usable = check_refs(project, refs);
    for (const FileRef& ref : refs) {
        if (usable && !may_server_use(ref.logical_name()))
            usable = failure("it names a file of the user's");
    }
    if (usable) usable = room.take(stored_size(refs), stored_size(project.own_files));
    if (!usable) return failure("the project's list of files: {}", usable.error());
    project.own_files = refs;
    return {};
}

Result<> add_version(Project& project, const AppVersion& offered, Room& room) {
    const auto key = [](const AppVersion& v) {
        return std::tie(v.app_name, v.version_num, v.platform, v.plan_class);
    };
    const auto known = std::ranges::find(project.versions, key(offered), key);
    const bool is_new = known == project.versions.end();
    // The tasks on hand may come to need a replacement's files.
    const auto size_of = [&](const AppVersion& version) {
        return stored_size(version) +
               cost_of_needed_files(is_new ? 0 : version.files.size() * project.tasks.size());
    };
    Result<> usable = check_refs(project, offered.files);
    if (!offered.file_prefix.empty() &&
        !(is_safe_file_name(offered.file_prefix) && is_plain_name(offered.file_prefix))) {
        usable = failure("\"{}\" is not a safe folder name", plain_name(offered.file_prefix));
    }
    if (is_new && project.versions.size() >= most_apps)
        usable = failure("the project has reached the limit of {} app versions", most_apps);
    if (usable) usable = room.take(size_of(offered), is_new ? Bytes{} : size_of(*known));
    if (!usable) return failure("app {}: {}", offered.app_name, usable.error());

    for (const FileRef& ref : offered.files)
        require_signature(project, *project.file(ref.file_name));
    if (!is_new) project.versions.erase(known);
    project.versions.push_back(offered);
    return {};
}

Result<> add_workunit(Project& project, const Workunit& offered, Room& room) {
    Result<> usable = check_refs(project, offered.inputs);
    if (usable && !project.workunits.contains(offered.name))
        usable = room.take(stored_size(offered));
    if (!usable) return failure("workunit {}: {}", offered.name, usable.error());
    project.workunits.try_emplace(offered.name, offered);
    return {};
}

// A plain <url> is taken for a download's until a task names its file as an output.
void mark_as_output(File& file) {
    if (file.upload_urls.empty() && file.md5.empty() && file.is<file_state::Absent>())
        file.upload_urls = std::exchange(file.download_urls, {});
}

Result<> add_task(Project& project, Task task, Time now, Room& room) {
    Result<> usable = check_refs(project, task.outputs);
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file != nullptr && (file->signature_required || file->is_user_file)) {
            usable = failure("it would overwrite the program file {}", file->name);
        }
    }
    if (!is_plain_name(task.name)) usable = failure("bad name");
    const Workunit* const workunit = project.workunit_of(task);
    const AppVersion* const version =
        workunit == nullptr ? nullptr
                            : project.version_of(Build{workunit->app_name, task.plan_class,
                                                       task.platform, task.version_num});
    if (version == nullptr) usable = failure("its workunit or app version is missing");
    if (usable && workunit->usage().is_stated() && project.job_versions.size() >= most_apps)
        usable = failure("the project has reached the limit of {} kinds of job", most_apps);
    if (usable) {
        task.platform = version->platform;
        task.version_num = version->version_num;
        project.link(task);
        usable = room.take(stored_size(task, project));
    }
    if (!usable) return failure("task {}: {}", plain_name(task.name), usable.error());

    task.received = now;
    if (task.deadline > now)
        project.stats_for(*project.version_of(task)).time_allowed = task.deadline - now;
    for (const FileRef& ref : task.outputs) mark_as_output(*project.file(ref.file_name));
    project.workunits.at(task.workunit_name).version_num = version->version_num;
    project.tasks.push_back(std::move(task));
    return {};
}

// A task that is sent again gets its new deadline.
void add_tasks(Project& project, const std::vector<Task>& tasks, Time now, Room& room,
               std::vector<std::string>& refusals) {
    if (tasks.empty()) return;
    project.tasks.reserve(project.tasks.size() + tasks.size());
    std::unordered_map<std::string_view, Task*> by_name;
    for (Task& task : project.tasks) by_name.emplace(task.name, &task);
    for (const Task& task : tasks) {
        if (const auto resent = by_name.find(task.name); resent != by_name.end()) {
            resent->second->deadline = task.deadline;
        } else if (const Result<> added = add_task(project, task, now, room)) {
            by_name.emplace(task.name, &project.tasks.back());
        } else {
            refusals.push_back(added.error());
        }
    }
}

Result<> add_app(Project& project, const App& app) {
    std::erase_if(project.apps, [&](const App& known) { return known.name == app.name; });
    if (project.apps.size() >= most_apps)
        return failure("app {}: the project has reached the limit of {} apps", app.name, most_apps);
    project.apps.push_back(app);
    return {};
}

void accept_account(Project& project, const SchedulerReply& reply) {
    if (!reply.project_name.empty()) project.name = reply.project_name;
    project.account.project_name = project.name;
    if (reply.project_preferences) project.account.preferences = *reply.project_preferences;
    if (reply.links) project.account.links = *reply.links;
    if (!reply.symbol_store.empty()) project.symbol_store = reply.symbol_store;
    project.has_ended = reply.has_ended;
    if (reply.user_info) {
        project.wants_workload = project.wants_workload || reply.wants_workload;
        project.job_log_wanted_since = reply.job_log_wanted_since;
        project.user_info = *reply.user_info;
        project.non_cpu_intensive = reply.non_cpu_intensive;
        project.has_strict_memory_bound = reply.has_strict_memory_bound;
        project.resources_without_apps = reply.resources_without_apps;
        project.trickle_up_urls = reply.trickle_up_urls;
    }
    ++project.rpc_seqno;
    if (reply.host_id && *reply.host_id != project.host_id) {
        project.host_id = *reply.host_id;
        project.rpc_seqno = 0;
    }
}

void schedule_next_contact(Project& project, const SchedulerReply& reply, bool served, Time now,
                           double chance) {
    project.last_contact = now;
    project.pending_contact = ContactReason::none;
    project.contact_failures = served ? 0 : project.contact_failures + 1;
    const Seconds backoff =
        served ? Seconds{1} : scheduler_backoff(project.contact_failures, chance);
    project.no_contact_before = now + std::max(backoff, reply.request_delay);
    project.next_contact =
        reply.next_contact_delay > Seconds{0} ? now + reply.next_contact_delay : Time{};
}

// `fresh` are the tasks that came in answer.
void note_supply(Project& project, const std::string& resource, const WorkRequest& request,
                 std::span<const Task> fresh, Time now, double chance) {
    bool is_supplied = false;
    Seconds unusable{};
    Seconds excess{};
    for (const Task& task : fresh) {
        const AppVersion& version = *project.version_of(task);
        if (version.resource() != resource) continue;
        const Seconds estimate{task.demand.operations / version.speed()};
        if (std::ranges::count(request.unwanted_apps, version.app_name) == 0) {
            is_supplied = true;
        } else {
            unusable += estimate;
        }
        const auto overstocked = request.overstocked_apps.find(version.app_name);
        if (overstocked != request.overstocked_apps.end()) excess += overstocked->second * estimate;
    }
    const std::string key = request.backoff_key(resource);
    auto& backoffs = request.unwanted_apps.empty() ? project.work_backoff : project.partial_backoff;
    if (is_supplied) {
        backoffs.erase(key);
    } else {
        backoffs[key] = no_work_backoff(backoffs[key], unusable, now, chance);
    }
    if (excess > Seconds{0}) {
        Time& until = backoffs[key].until;
        until = std::max(until, now + std::min<Seconds>(excess, std::chrono::days{30}));
    }
}

std::size_t forget_acknowledged(State& state, Project& project, const SchedulerReply& reply,
                                Time now) {
    const std::set<std::string> names{reply.acknowledged.begin(), reply.acknowledged.end()};
    Effects effects;
    for (Task& task : project.tasks) {
        if (names.contains(task.name))
            apply({state, project, task, now, effects}, task_event::Acknowledged{});
    }
    return std::erase_if(project.tasks,
                         [](const Task& task) { return task.is<task_state::Reported>(); });
}

}  // namespace

std::vector<std::string> accept_reply(State& state, Project& project, const SchedulerReply& reply,
                                      const Contact& contact, Time now, double chance) {
    std::vector<std::string> refusals;
    const auto note = [&](const Result<>& result) {
        if (!result) refusals.push_back(result.error());
        return result.has_value();
    };
    accept_account(project, reply);

    const std::size_t reported = forget_acknowledged(state, project, reply, now);
    // A server that takes no notice of a report would otherwise be sent it again and again.
    const bool ignored_report = contact.reason == ContactReason::results_due && reported == 0;
    schedule_next_contact(project, reply, !reply.project_is_down && !ignored_report, now, chance);

    Room room{project};
    for (const File& file : reply.catalog.files) note(add_file(project, file, now, room));
    for (const std::string& name : reply.to_delete) {
        if (File* const file = project.file(name)) file->sticky = false;
    }
    if (reply.own_files) note(set_own_files(project, *reply.own_files, room));
    if (!project.anonymous_platform) {
        for (const App& app : reply.catalog.apps) note(add_app(project, app));
        for (const AppVersion& version : reply.catalog.versions)
            note(add_version(project, version, room));
        if (!reply.catalog.versions.empty()) project.renew_job_versions();
    }
    for (const Workunit& workunit : reply.workunits) note(add_workunit(project, workunit, room));
    const std::size_t held = project.tasks.size();
    add_tasks(project, reply.tasks, now, room, refusals);

    const std::span<const Task> fresh = std::span{project.tasks}.subspan(held);
    for (const Task& task : fresh) project.work_backoff.erase(project.version_of(task)->resource());
    for (const auto& [resource, request] : contact.work) {
        if (!reply.project_is_down) note_supply(project, resource, request, fresh, now, chance);
    }
    return refusals;
}

void accept_preferences(Project& project, const ProjectPreferences& preferences) {
    const double own_share = preferences.resource_share.value_or(project.resource_share);
    project.resource_share = std::max(0.0, project.ams_resource_share.value_or(own_share));
    project.resources_refused = preferences.resources_refused;
}

void record_credit(Project& project, int days, Time now) {
    const Time today = std::chrono::floor<std::chrono::days>(now);
    std::erase_if(project.credit_history, [&](const DayOfCredit& entry) {
        return entry.day >= today || entry.day < today - std::chrono::days{days};
    });
    const UserInfo& user_info = project.user_info;
    project.credit_history.push_back({today, user_info.user_credit, user_info.user_recent_credit,
                                      user_info.host_credit, user_info.host_recent_credit});
}

void accept_user_apps(Project& project, const AppCatalog& catalog) {
    project.anonymous_platform = true;
    for (const App& app : catalog.apps) add_app(project, app);
    project.versions = catalog.versions;
    project.renew_job_versions();
    for (File file : catalog.files) {
        file.is_user_file = true;
        project.files.insert_or_assign(file.name, file);
    }
}

}  // namespace divvy
