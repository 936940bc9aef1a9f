// One exchange with a project's scheduler, as plain values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/project.h"

namespace divvy {

struct WorkRequest {
    Seconds duration{};    // of one whole CPU or GPU
    double instances = 0;  // that are idle now
};

struct Contact {
    std::string project_url;
    ContactReason reason = ContactReason::none;
    std::map<std::string, WorkRequest> work;  // by resource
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

struct SchedulerReply {
    std::string project_name;
    std::vector<std::string> messages;
    Seconds request_delay{};
    Seconds next_contact_delay{};
    bool project_is_down = false;
    std::optional<int> host_id;
    std::optional<Standing> standing;
    std::optional<std::string> project_preferences;
    std::optional<double> resource_share;
    std::string code_sign_key;
    std::string code_sign_key_signature;
    std::vector<std::string> resources_without_apps;

    AppCatalog catalog;
    std::vector<Workunit> workunits;
    std::vector<Task> tasks;
    std::vector<std::string> acknowledged;
    std::vector<std::string> to_abort;
    std::vector<std::string> to_abort_if_not_started;
    bool trickles_acknowledged = false;
    std::vector<Trickle> trickles;
};

}  // namespace divvy
