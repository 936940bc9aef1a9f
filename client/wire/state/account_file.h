// account_*.xml: a project's URL, the user's key, and the user's preferences for that project.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/base/result.h"
#include "model/plan/contact.h"
#include "wire/xml/xml.h"

namespace divvy {

Result<Account> read_account(std::string text, const std::string& file);
std::string write_account(const Account& account);

// A block for the venue stands in for all the rest, and inherits nothing from it.
ProjectPreferences read_project_preferences(std::string_view xml, std::string_view venue);

// As the state file will hold it. Absent if it is larger than any that a project's web site
// accepts.
std::optional<double> usable_resource_share(double share);

// Far more than any computer has kinds of.
inline constexpr std::size_t most_resources = 32;

// The resources named by <no_cpu>, <no_cuda>, <no_rsc> and their like.
std::vector<std::string> resources_refused_in(const XmlElement& block);

// project_init.xml, with which an installer attaches a project.
Result<Account> read_project_init(std::string_view bytes, const std::string& file);

}  // namespace divvy
