#include "demo/demo_projects.h"

#include <algorithm>
#include <sstream>

#include "daemon/core/clock.h"

namespace divvy {

Result<DemoProjects> DemoProjects::start(const Path& folder) {
    const Path program = helper_path("divvy-demo-projects");
    if (!path_exists(program)) return failure("this build of Divvy has no demo");
    Result<ChildProcess> server = ChildProcess::start({program, {folder.string()}});
    if (!server) return error_of(server);
    DemoProjects projects{std::move(*server)};
    const Seconds deadline = steady_clock() + Seconds{60};
    while (!projects.is_ready_) {
        if (steady_clock() > deadline) return failure("the demo's projects did not start");
        if (const Result<> heard = projects.collect(Seconds{1}); !heard) return error_of(heard);
    }
    return projects;
}

Result<> DemoProjects::collect(Seconds patience) {
    const std::optional<std::string> more = server_.receive(patience);
    if (!more) return failure("the demo's projects have stopped");
    unread_ += *more;
    for (std::size_t end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
        if (Result<> taken = take(unread_.substr(0, end)); !taken) return taken;
        unread_.erase(0, end + 1);
    }
    return {};
}

// The lines are described in sched_plugin/demo/main.cpp.
Result<> DemoProjects::take(const std::string& line) {
    std::istringstream words{line};
    std::string kind;
    DemoProject told;
    words >> kind >> told.name;
    if (kind == "error") return failure("{}", line.substr(kind.size() + 1));
    if (kind == "ready") is_ready_ = true;
    if (kind == "project" && words >> told.url >> told.authenticator) {
        projects_.push_back(told);
    }
    const auto known = std::ranges::find(projects_, told.name, &DemoProject::name);
    if (kind == "tally" && known != projects_.end()) words >> known->validated >> known->rejected;
    return {};
}

}  // namespace divvy
