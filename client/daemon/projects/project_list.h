// Keeps a copy of BOINC's public list of projects, from which managers offer them.
#pragma once

#include <optional>
#include <string>

#include "daemon/core/store.h"
#include "net/http.h"

namespace divvy {

inline constexpr const char* project_list_file = "all_projects_list.xml";

class ProjectList {
public:
    // `on_idle` is told when a fetch has ended.
    ProjectList(Log& log, const DataDir& dir, Http& http, Handler on_idle);

    // Starts a fetch if one is due, and says when the next will be.
    Time fetch_due();

private:
    Result<> keep(const HttpResponse& response);

    Log& log_;
    Path path_;
    Http& http_;
    Handler on_idle_;
    std::string url_;
    Time next_fetch_;
};

}  // namespace divvy
