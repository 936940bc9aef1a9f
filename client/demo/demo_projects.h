// The process that serves the demo's projects, and what it has told of them.
#pragma once

#include <string>
#include <vector>

#include "host/process/child_process.h"

namespace divvy {

struct DemoProject {
    std::string name;
    std::string url;
    std::string authenticator;
    int validated = 0;
    int rejected = 0;
};

class DemoProjects {
public:
    // Returns once the projects are listening. They keep their data in `folder`, and end when this
    // object or the client does.
    static Result<DemoProjects> start(const Path& folder);

    const std::vector<DemoProject>& all() const { return projects_; }

    // Readable when `collect` has something to do.
    int news() const { return server_.socket(); }

    // Fails if the process has ended.
    Result<> collect(Seconds patience = {});

private:
    explicit DemoProjects(ChildProcess server) : server_{std::move(server)} {}

    Result<> take(const std::string& line);

    ChildProcess server_;
    std::string unread_;
    std::vector<DemoProject> projects_;
    bool is_ready_ = false;
};

}  // namespace divvy
