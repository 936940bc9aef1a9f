#include "host/app/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <set>
#include <thread>
#include <vector>

#include "host/app/app_channels.h"
#include "host/app/app_start-posix.h"
#include "host/app/kept_tree-posix.h"
#include "host/app/run_mark.h"
#include "host/process/process_table.h"
#include "host/sandbox/call_broker-posix.h"
#include "model/base/text.h"

namespace divvy {
namespace {

void tell_client(const std::string& line) {
    dprintf(STDOUT_FILENO, "%s\n", line.c_str());
}

bool is_shortage(int error) {
    return error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE ||
           error == EIO || error == ETXTBSY;
}

void tell_client(const StartFailure& failure) {
    const bool is_the_apps = failure.is_of_the_program && !is_shortage(failure.error);
    tell_client(fmt::format("{} {}", is_the_apps ? "failed" : "unable", failure.error));
}

class Watch {
public:
    Watch(const KeptApp& app, KeptTree& tree, AppChannels& channels, std::string_view quit_message)
        : app_{app}, tree_{tree}, channels_{channels}, quit_message_{quit_message} {}

    // The app's wait status.
    int until_app_ends() {
        sigset_t child_ended;
        sigemptyset(&child_ended);
        sigaddset(&child_ended, SIGCHLD);
        const Descriptor signals{signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK)};
        for (int calls = app_.calls.get();;) {
            int status = 0;
            while (const int ended = waitpid(-1, &status, WNOHANG)) {
                if (ended == app_.pid || ended < 0) return status;
            }
            std::vector<pollfd> events{{signals.get(), POLLIN, 0},
                                       {deadline_ ? -1 : STDIN_FILENO, POLLIN, 0},
                                       {calls, POLLIN, 0}};
            for (const PageLender& each : app_.lenders)
                events.push_back({each.listener.get(), POLLIN, 0});
            poll(events.data(), events.size(), deadline_ ? 50 : -1);
            for (signalfd_siginfo info{}; read(signals.get(), &info, sizeof info) > 0;) {
            }
            if (events[1].revents != 0) hear_client();
            if ((events[2].revents & POLLIN) != 0) answer_call(app_.calls, app_.rules);
            // The filter hangs up while its last process is still on its way out.
            if ((events[2].revents & POLLHUP) != 0) calls = -1;
            for (std::size_t i = 0; i < app_.lenders.size(); ++i) {
                if (events[3 + i].revents != 0) app_.lenders[i].lend();
            }
            if (deadline_ && std::chrono::steady_clock::now() > *deadline_) tree_.obey(Order::kill);
        }
    }

private:
    void hear_client() {
        if (Order order{}; read(STDIN_FILENO, &order, 1) == 1) {
            int pid = 0;
            if (order == Order::claim && read(STDIN_FILENO, &pid, sizeof pid) == sizeof pid)
                tree_.claim(pid);
            return tree_.obey(order);
        }
        channels_.receive(Channel::control);
        channels_.send(Channel::control, quit_message_);
        tree_.obey(Order::thaw);
        deadline_ = std::chrono::steady_clock::now() +
                    (tree_.starts_services() ? guest_grace : orphan_grace);
    }

    const KeptApp& app_;
    KeptTree& tree_;
    AppChannels& channels_;
    std::string_view quit_message_;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
};

long tree_cpu_microseconds() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

constexpr std::string_view mark_prefix = "DIVVY_SLOT=";

std::string mark_of_process(int pid) {
    constexpr std::string_view end{"\0", 1};
    const std::string variables =
        std::string{end} + text_of_file(fmt::format("/proc/{}/environ", pid));
    const auto value = between(variables, fmt::format("{}{}", end, mark_prefix), end);
    return fmt::format("{}{}", mark_prefix, value.value_or(""));
}

}  // namespace

int run_keeper(std::span<char*> arguments, const std::optional<Sandbox>& sandbox,
               const std::optional<KeptGuest>& guest, std::string_view quit_message) {
    // Signals meant for the app's group, or for everything called divvy, must not end the keeper
    // before the tree.
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (sandbox && chdir(sandbox->slot.c_str()) != 0) {
        tell_client(StartFailure{errno});
        return 1;
    }
    const Descriptor slots{open("..", O_RDONLY | O_CLOEXEC)};
    flock(slots.get(), LOCK_SH);

    const std::optional<RunMark> mark =
        read_run_mark(sandbox ? sandbox->slot : std::filesystem::current_path());
    Result<AppChannels> channels =
        AppChannels::attach(".", parse_integer(arguments[0]).value_or(0));
    if (!channels) {
        tell_client(StartFailure{errno});
        return 1;
    }
    const auto app = start_kept_app(arguments, sandbox, guest.has_value());
    app ? tell_client(fmt::format("started {}", app->pid)) : tell_client(app.error());
    KeptTree tree{guest};
    const int status = app ? Watch{*app, tree, *channels, quit_message}.until_app_ends() : 0;
    tree.end();
    if (WIFSIGNALED(status)) tree.leave_container_paused();
    close_run(mark);
    if (app) tell_client(fmt::format("ended {} {}", status, guest ? 0 : tree_cpu_microseconds()));
    return 0;
}

bool await_old_keepers(const Path& slots, Seconds patience) {
    const Descriptor folder{open(slots.c_str(), O_RDONLY | O_CLOEXEC)};
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return true;
}

std::string mark_of_slot(const Path& slot) {
    struct stat folder {};
    stat(slot.c_str(), &folder);
    return fmt::format("{}{}:{}", mark_prefix, folder.st_dev, folder.st_ino);
}

void kill_claimed(const TaskTree& tree) {
    if (!tree.claimed) return;
    const ProcessTable processes = ProcessTable::read();
    for (const int pid : processes.members_of(tree)) processes.signal(pid, SIGKILL);
}

// A process may fork between the scan and the signal, so this repeats until it finds no new one.
void kill_strays(std::span<const Path> slots) {
    std::set<std::string> marks;
    for (const Path& slot : slots) {
        if (path_exists(slot)) marks.insert(mark_of_slot(slot));
    }
    std::set<int> reached;
    for (std::size_t before = 1; !marks.empty() && before != reached.size();) {
        before = reached.size();
        const ProcessTable processes = ProcessTable::read();
        for (const int pid : processes.all()) {
            if (marks.contains(mark_of_process(pid)) && reached.insert(pid).second)
                processes.signal(pid, SIGKILL);
        }
    }
}

}  // namespace divvy
