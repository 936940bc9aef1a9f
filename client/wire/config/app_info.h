// app_info.xml: the apps that a user supplies for a project.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/base/problem.h"
#include "model/plan/contact.h"

namespace divvy {

inline constexpr const char* app_info_file = "app_info.xml";

// Entries may come in any order. A bad one is dropped and the rest are kept. `exists` says whether
// a file is in the project's folder.
Parsed<AppCatalog> read_app_info(std::string_view bytes, const std::string& file,
                                 const std::string& host_platform,
                                 const std::function<bool(const std::string&)>& exists);

}  // namespace divvy
