// The client's handle on an app's process tree, through its keeper.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/app/keeper.h"
#include "host/process/child_process.h"
#include "host/process/process_table.h"

namespace divvy {

struct AppLaunch {
    Path slot;
    Path program;  // relative to the slot
    std::vector<std::string> arguments;
    Environment environment;
    int shared_memory_key = 0;
    std::optional<int> nice;
    bool idle_class = false;
    std::vector<int> cpus;  // to keep it to, if any
    std::optional<Sandbox> sandbox;
    std::optional<KeptGuest> guest;
};

struct AppEnd {
    ProcessEnd process;
    std::string start_error;
    Seconds cpu_time{};  // of the whole tree
    // The start failed for want of processes, memory or the like, and not because of the app.
    bool is_computers_fault = false;
    // Its keeper was killed, so some of its processes may be left.
    bool has_lost_keeper = false;
};

class AppProcess {
public:
    // An error is the computer's, and never the app's.
    static Result<AppProcess> start(const AppLaunch& launch);

    AppProcess(AppProcess&&) = default;
    AppProcess& operator=(AppProcess&&) = delete;

    // If the app still runs, its keeper ends it as if the client had died.
    ~AppProcess() { keeper_.abandon(); }

    // A socket that is readable when `collect` has something to do.
    int news() const { return keeper_.socket(); }

    // Has a value once the whole tree is gone.
    std::optional<AppEnd> collect();

    // Blocks for up to `grace` while the app ends by itself. Then kills the tree, and waits a
    // little for it to be gone.
    void kill_now(Seconds grace = {});

    // These two apply to every process in the tree. An empty `cpus` means all CPUs.
    void keep_to(std::span<const int> cpus, const ProcessTable& processes) const;
    void order(Order order) const;

    int pid() const { return app_pid_; }
    const TaskTree& tree() const { return tree_; }

    // Makes that process the task's. An app in the sandbox can start none outside its tree, and
    // must not be able to have one stopped or killed.
    void claim(int pid);

private:
    AppProcess(ChildProcess keeper, const AppLaunch& launch)
        : keeper_{std::move(keeper)},
          tree_{keeper_.pid(), launch.guest.has_value()},
          may_claim_{!launch.sandbox} {}

    ChildProcess keeper_;
    TaskTree tree_;
    bool may_claim_;
    int last_named_ = 0;
    std::string heard_;
    int app_pid_ = 0;
};

}  // namespace divvy
