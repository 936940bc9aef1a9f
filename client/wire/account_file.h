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

// The resource share in a project's preferences, outside any venue.
std::optional<double> resource_share_in(std::string_view project_preferences);

}  // namespace divvy
