// An attached project with its account, apps, files and tasks.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/app.h"
#include "model/app_config.h"
#include "model/file.h"
#include "model/lesson.h"
#include "model/task.h"
#include "model/units.h"

namespace divvy {

// What the project's account file holds.
struct Account {
    std::string url;
    std::string authenticator;
    std::string project_name;
    std::string preferences;  // XML, passed on to apps as it is
    std::string unknown;
};

// Who the project says that this user and host are.
struct Standing {
    int user_id = 0;
    int team_id = 0;
    std::string user_name;
    std::string team_name;
    std::string cross_project_id;
    double user_credit = 0;
    double user_recent_credit = 0;
    double host_credit = 0;
    double host_recent_credit = 0;
};

// Why a scheduler request is made. The numbers are BOINC's.
enum class ContactReason {
    none = 0,
    user_request = 1,
    results_due = 2,
    need_work = 3,
    trickle_up = 4,
    first_contact = 6,
    project_request = 7,
};

// A pause in asking for one resource's work, after the project had none.
struct WorkBackoff {
    Time until;
    Seconds interval{};
};

struct Project {
    std::string url;
    std::string name;
    Account account;
    Standing standing;
    int host_id = 0;
    int rpc_seqno = 0;
    double resource_share = 100;
    double recent_work = 0;  // BOINC's "recent estimated credit", a day
    Time recent_work_time;
    std::map<std::string, double> recent_work_by_gpu;
    int succeeded = 0;
    int failed = 0;

    bool suspended = false;
    bool no_new_work = false;
    bool anonymous_platform = false;
    bool non_cpu_intensive = false;

    std::vector<std::string> scheduler_urls;
    std::string code_sign_key;
    int contact_failures = 0;
    Time no_contact_before;
    Time next_contact;
    Time last_contact;
    ContactReason pending_contact = ContactReason::none;
    std::vector<std::string> resources_without_apps;
    std::vector<std::string> resources_refused;  // by the user, on the project's web site
    std::map<std::string, WorkBackoff> work_backoff;
    // For requests that some of its apps cannot answer. The key is WorkRequest's; not stored.
    std::map<std::string, WorkBackoff> partial_backoff;

    std::vector<App> apps;
    std::vector<AppVersion> versions;
    std::map<std::string, File, std::less<>> files;
    std::map<std::string, Workunit, std::less<>> workunits;
    std::vector<Task> tasks;
    std::vector<Build> builds;  // only ever added to
    AppConfig app_config;
    std::vector<Lesson> lessons;
    std::string unknown;

    const std::string& display_name() const { return name.empty() ? url : name; }
    TaskId id_of(const Task& task) const { return {url, task.name}; }

    // Each of these gives null if there is none.
    const App* app(std::string_view app_name) const;
    const File* file(std::string_view file_name) const;
    File* file(std::string_view file_name);
    const Task* task(std::string_view task_name) const;
    Task* task(std::string_view task_name);
    const Workunit* workunit_of(const Task& task) const;
    const AppVersion* version_of(const Task& task) const;
    const AppVersion* version_of(const Build& build) const;
    const Lesson* lesson_on(const AppVersion& version) const;

    // Begins one if there is none.
    Lesson& lesson_for(const AppVersion& version);

    // Fills in the task's demand. Every task needs this once, after its workunit has been added.
    void link(Task& task);

    bool is_non_cpu_intensive(const AppVersion& version) const;

    // The app's files and the workunit's inputs.
    std::vector<const FileRef*> files_needed_by(const Task& task) const;
};

}  // namespace divvy
