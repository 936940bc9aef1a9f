// One exchange with a project's scheduler, as plain values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/plan/no_fetch_reason.h"
#include "model/state/project.h"

namespace divvy {

struct WorkRequest {
    Seconds duration{};    // of one whole CPU or GPU
    double instances = 0;  // that are idle now
    Seconds delay{};       // before a new task could start, for work that is due first
    std::string gpu_id;    // of the card to describe to the server
    // More of these would only wait: they are at a limit, or cannot use the device that lacks work.
    std::vector<std::string> unwanted_apps;
    // Those of them that have all that their deadlines allow, each with the time that it takes to
    // work off one second by the server's estimate.
    std::map<std::string, double> overstocked_apps;

    std::string backoff_key(std::string resource) const {
        for (const std::string& app : unwanted_apps) resource += '\n' + app;
        return resource;
    }
};

struct Contact {
    std::string project_url;
    ContactReason reason = ContactReason::none;
    std::map<std::string, WorkRequest> work;                // by resource
    std::map<std::string, NoFetchReason> no_fetch_reasons;  // for the other resources
};

// A message between a running app and its project. The text is the app's own XML.
struct Trickle {
    std::string task_name;
    Time time;
    std::string text;
};

// The apps that a scheduler reply or an app_info.xml describes.
struct AppCatalog {
    std::vector<App> apps;
    std::vector<AppVersion> versions;
    std::vector<File> files;
};

// Of the preferences that the user sets on a project's web site, those for one venue.
struct ProjectPreferences {
    std::optional<double> resource_share;
    std::vector<std::string> resources_refused;
    std::string for_apps;  // XML
};

struct SchedulerReply {
    std::string project_url;
    std::string project_name;
    std::vector<std::string> messages;
    std::vector<std::string> notices;  // those of the messages that need the user's attention
    Seconds request_delay{};
    Seconds next_contact_delay{};
    bool project_is_down = false;
    bool has_ended = false;
    bool wants_workload = false;
    std::int64_t job_log_wanted_since = 0;
    bool non_cpu_intensive = false;
    bool has_strict_memory_bound = false;
    std::string symbol_store;
    std::optional<int> host_id;
    std::optional<UserInfo> user_info;
    std::optional<std::string> project_preferences;
    std::string global_preferences;  // the element's content
    std::optional<std::string> links;
    std::optional<std::vector<RssFeed>> feeds;
    std::string code_sign_key;
    std::string code_sign_key_signature;
    std::vector<std::string> resources_without_apps;

    AppCatalog catalog;
    std::optional<std::vector<FileRef>> own_files;
    std::vector<std::string> to_delete;
    std::vector<Workunit> workunits;
    std::vector<Task> tasks;
    std::vector<std::string> acknowledged;
    std::vector<std::string> to_abort;
    std::vector<std::string> to_abort_if_not_started;
    bool trickles_acknowledged = false;
    std::vector<Trickle> trickles;
    std::vector<std::string> trickle_up_urls;
};

}  // namespace divvy
