// account_*.xml: a project's URL, the user's key, and the user's preferences for that project.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/project.h"
#include "model/result.h"

namespace divvy {

Result<Account> read_account(std::string text, const std::string& file);
std::string write_account(const Account& account);

// What the client itself acts on of the preferences that the user sets on a project's web site.
struct ProjectPreferences {
    std::optional<double> resource_share;
    std::vector<std::string> resources_refused;
};

ProjectPreferences read_project_preferences(std::string_view xml);

}  // namespace divvy
