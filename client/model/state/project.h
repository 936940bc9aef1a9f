// An attached project with its account, apps, files and tasks.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/base/units.h"
#include "model/state/app.h"
#include "model/state/app_config.h"
#include "model/state/app_version_stats.h"
#include "model/state/file.h"
#include "model/state/notice.h"
#include "model/state/task.h"

namespace divvy {

// What the project's account file holds.
struct Account {
    std::string url;
    std::string authenticator;
    std::string project_name;
    std::string preferences;  // XML, with a block for each venue
    std::string links;        // XML, for managers
    std::string unknown;

    friend bool operator==(const Account&, const Account&) = default;
};

// Who the project says that this user and host are.
struct UserInfo {
    int user_id = 0;
    int team_id = 0;
    std::string user_name;
    std::string team_name;
    std::string cross_project_id;
    std::string external_cpid;
    std::string email_hash;
    Time user_created;
    std::optional<Time> cpid_time;  // when the oldest account with that id was made
    Time host_created;
    std::string venue;
    double user_credit = 0;
    double user_recent_credit = 0;
    double host_credit = 0;
    double host_recent_credit = 0;
};

struct DayOfCredit {
    Time day;
    double user_credit = 0;
    double user_recent_credit = 0;
    double host_credit = 0;
    double host_recent_credit = 0;
};

// All the work that was ever done for a project. An account manager gives credit by it.
struct Totals {
    double cpu_credit = 0;
    Seconds cpu_time{};
    double gpu_credit = 0;
    Seconds gpu_time{};
};

// Why a scheduler request is made. The numbers are BOINC's.
enum class ContactReason {
    none = 0,
    user_request = 1,
    results_due = 2,
    need_work = 3,
    trickle_up = 4,
    account_manager_request = 5,
    first_contact = 6,
    project_request = 7,
};

// A pause in asking for one resource's work, after the project had none.
struct WorkBackoff {
    Time until;
    Seconds interval{};
};

// What keeps an app version's tasks from starting after failures. See state/rules/app_holds.h.
struct AppHold {
    Build build;
    int failures = 0;  // in a row
    Seconds longest_failure{};
    int pauses = 0;
    Time until;
    bool is_on_trial = false;  // one task has started since the last pause
    std::string start_error;   // if the computer could not start them, and they did not fail
};

struct Project {
    std::string url;
    std::string name;
    Account account;
    UserInfo user_info;
    int host_id = 0;
    int rpc_seqno = 0;
    double resource_share = 100;
    double rec = 0;  // BOINC's "recent estimated credit", a day
    Time rec_time;
    std::map<std::string, double> rec_by_gpu;
    int succeeded = 0;
    int failed = 0;
    Totals totals;
    std::vector<DayOfCredit> credit_history;

    bool suspended = false;
    bool no_new_work = false;
    bool detach_when_done = false;
    bool has_ended = false;
    bool anonymous_platform = false;
    bool non_cpu_intensive = false;
    bool has_strict_memory_bound = false;  // its tasks may come to use their bounds late
    std::string symbol_store;              // for the crash reports of apps on Windows

    // What an account manager has set.
    bool attached_via_acct_mgr = false;
    std::vector<std::string> former_urls;  // by which a manager may still list it
    std::string listed_url;                // the one of those by which it does
    std::optional<double> ams_resource_share;
    std::vector<std::string> resources_refused_by_manager;

    std::vector<std::string> scheduler_urls;
    std::vector<std::string> trickle_up_urls;  // that get a copy of each trickle message
    std::vector<RssFeed> feeds;
    std::int64_t job_log_wanted_since = 0;  // in seconds since 1970; 0 for not wanted
    bool wants_workload = false;
    std::string code_sign_key;
    int contact_failures = 0;
    Time no_contact_before;
    Time next_contact;
    Time last_contact;
    ContactReason pending_contact = ContactReason::none;
    Time asked_by_user;  // to be updated or attached; not stored
    std::vector<std::string> resources_without_apps;
    std::vector<std::string> resources_refused;  // by the user, on the project's web site
    std::map<std::string, WorkBackoff> work_backoff;
    // For requests that some of its apps cannot answer. The key is WorkRequest's; not stored.
    std::map<std::string, WorkBackoff> partial_backoff;
    // Nor are these: the pause in the transfers with each of its servers, its apps that fail, a URL
    // that is yet to be adopted, and its disk space.
    std::map<std::pair<Direction, std::string>, TransferRetry> server_retries;
    std::vector<AppHold> holds;
    std::string moved_to;
    Bytes disk_used;  // with its slots

    std::vector<App> apps;
    std::vector<AppVersion> versions;
    // Those with a job's usage laid over them, for the tasks on hand. They are not stored.
    std::vector<AppVersion> job_versions;
    std::map<std::string, File, std::less<>> files;
    std::map<std::string, Workunit, std::less<>> workunits;
    std::vector<Task> tasks;
    std::vector<FileRef> own_files;  // that belong to no task, such as pictures
    std::vector<Build> builds;       // only ever added to
    AppConfig app_config;
    std::vector<AppVersionStats> version_stats;
    std::string unknown;
    // By a name's hash, where `task` last found it. Each is checked before it is believed.
    mutable std::vector<std::size_t> task_hints;

    const std::string& display_name() const { return name.empty() ? url : name; }
    TaskId id_of(const Task& task) const { return {url, task.name}; }

    // When the last of its servers' pauses in that direction ends.
    Time transfers_paused_until(Direction way) const;

    // Each of these gives null if there is none.
    const App* app(std::string_view app_name) const;
    const File* file(std::string_view file_name) const;
    File* file(std::string_view file_name);
    const Task* task(std::string_view task_name) const;
    Task* task(std::string_view task_name);
    const Workunit* workunit_of(const Task& task) const;
    const AppVersion* version_of(const Task& task) const;
    const AppVersion* version_of(const Build& build) const;
    const AppVersion* sent_version_of(const Build& build) const;  // among `versions`
    const AppVersionStats* stats_of(const AppVersion& version) const;

    // `versions`, and then `job_versions`.
    std::vector<const AppVersion*> all_versions() const;
    int position_of(const AppVersion& version) const;

    // Begins one if there is none.
    AppVersionStats& stats_for(const AppVersion& version);

    // Fills in the task's demand. Every task needs this once, after its workunit has been added.
    void link(Task& task);
    // To be called when `versions` has changed, or tasks have gone.
    void renew_job_versions();

    bool is_non_cpu_intensive(const AppVersion& version) const;
    bool is_sporadic(const AppVersion& version) const;

    // The app version as the task is started with it, under app_config.xml.
    AppVersion version_to_run(const Task& task) const;

    // Whether the task has handed in an output, which it cannot take back.
    bool has_output_from(const Task& task) const;

    // The app's files and the workunit's inputs, but for optional ones that will never come.
    std::vector<const FileRef*> files_needed_by(const Task& task) const;
    bool goes_without(const FileRef& input) const;
};

}  // namespace divvy
