// Reading what a project answers: its master page and its scheduler's replies.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/base/problem.h"
#include "model/base/result.h"
#include "model/plan/contact.h"

namespace divvy {

// Found in <scheduler> tags, which usually stand inside an HTML comment, and in <link> tags.
std::vector<std::string> scheduler_urls_in(std::string_view master_page);

// Fails if the reply is not whole, or is beyond a limit. A part that cannot be kept is left out,
// and named as a problem.
Result<Parsed<SchedulerReply>> read_scheduler_reply(std::string text);

}  // namespace divvy
