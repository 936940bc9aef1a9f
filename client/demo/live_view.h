// The demo's picture of the GPUs. On a terminal it is redrawn in place; elsewhere it is printed
// every few seconds between the lines of the log.
#pragma once

#include <string>

#include "daemon/daemon.h"
#include "demo/demo_projects.h"

namespace divvy {

class LiveView {
public:
    // `hint` tells how to reach this client with divvycmd.
    LiveView(Daemon& daemon, const DemoProjects& projects, std::vector<std::string> hint);

    // Leaves the terminal as it was, with a last word on the results.
    ~LiveView();

    LiveView(const LiveView&) = delete;
    LiveView& operator=(const LiveView&) = delete;

private:
    std::vector<std::string> picture();
    void draw();

    Daemon& daemon_;
    const DemoProjects& projects_;
    std::vector<std::string> hint_;
    bool is_on_terminal_;
    Timer timer_;
};

}  // namespace divvy
