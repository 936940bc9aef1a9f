// An account manager, such as Science United or BAM!: a web site that chooses the projects.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/state/notice.h"
#include "model/state/project.h"

namespace divvy {

struct AccountManager {
    std::string url;
    std::string name;
    std::string signing_key;
    std::string unknown;

    // A key replaces the login once the manager has given one.
    std::string login;
    std::string password_hash;
    std::string authenticator;

    std::string user_name;
    std::string team_name;
    std::string previous_host_cpid;
    std::string opaque;    // the manager's own XML, handed back to it
    std::string keywords;  // XML, handed on to projects
    bool hides_project_news = false;
    bool is_dynamic = false;  // it chooses projects by the work that they give
    bool wants_all_tasks = false;
    bool wants_begun_tasks = false;
    Time next_contact;
    std::string unknown_of_login;

    std::vector<RssFeed> feeds;

    bool has_refused_password = false;  // not stored

    bool is_joined() const { return !url.empty() && !(login.empty() && authenticator.empty()); }
};

// What a manager asks of one project.
struct AmAccount {
    std::string url;
    std::string url_signature;
    std::string authenticator;
    bool detach = false;
    bool update = false;
    bool no_new_work = false;
    bool detach_when_done = false;
    bool abort_not_started = false;
    std::optional<bool> suspend;
    std::optional<double> resource_share;
    std::vector<std::string> resources_refused;

    // From a dynamic manager, which keeps the user's credit itself.
    double user_credit = 0;
    double user_recent_credit = 0;
    Totals totals;
    int succeeded = 0;
    int failed = 0;
};

struct AccountManagerReply {
    int error_number = 0;
    std::string error;
    std::vector<std::string> messages;
    AccountManager manager;  // as far as the reply describes it
    Seconds repeat{86400};
    std::string venue;
    std::string preferences;  // the content of <global_preferences>
    std::vector<AmAccount> accounts;
};

}  // namespace divvy
