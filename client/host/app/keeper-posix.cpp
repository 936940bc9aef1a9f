#include "host/app/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <set>
#include <sstream>
#include <thread>

#include "host/app/app_channels.h"
#include "host/process/process_table.h"
#include "model/base/text.h"

namespace divvy {
namespace {

void tell_client(const std::string& line) {
    dprintf(STDOUT_FILENO, "%s\n", line.c_str());
}

// A process may fork between reading the tree and the signal, so this repeats until it finds no new
// one. That ends, as stopped or killed processes fork no more.
void signal_tree(int signal) {
    std::set<int> reached;
    for (std::size_t before = 1; before != reached.size();) {
        before = reached.size();
        const ProcessTable processes = ProcessTable::read();
        for (const int pid : processes.descendants_of(getpid())) {
            if (reached.insert(pid).second) processes.signal(pid, signal);
        }
        if (signal != SIGSTOP && signal != SIGKILL) return;
    }
}

void obey(Order order) {
    switch (order) {
        case Order::freeze: return signal_tree(SIGSTOP);
        case Order::thaw: return signal_tree(SIGCONT);
        case Order::terminate: return signal_tree(SIGTERM);
        case Order::kill: return signal_tree(SIGKILL);
    }
}

// Returns only if the program could not be run.
void become_app(std::span<char*> arguments) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);

    const std::optional<int> nice = parse_integer(arguments[1]);
    if (nice && setpriority(PRIO_PROCESS, 0, *nice) != 0) std::perror("setpriority");
    const sched_param no_priority{};
    if (std::string_view{arguments[2]} == "idle") sched_setscheduler(0, SCHED_IDLE, &no_priority);

    std::istringstream listed{arguments[3]};
    const std::vector<int> cpus{std::istream_iterator<int>{listed}, {}};
    if (!cpus.empty()) set_affinity(getpid(), cpus);

    auto word = arguments.begin() + 4;
    for (; std::string_view{*word} != "--"; ++word) putenv(*word);
    execv(word[1], &word[1]);
}

// The app's process id, or nothing once the client has been told why not.
std::optional<int> start_app(std::span<char*> arguments) {
    std::array<int, 2> error_pipe{};
    const int pid = pipe2(error_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
    int error = errno;
    if (pid == 0) {
        become_app(arguments);
        error = errno;
        _exit(write(error_pipe[1], &error, sizeof error) < 0 ? 2 : 1);
    }
    if (pid > 0) close(error_pipe[1]);
    if (pid < 0 || read(error_pipe[0], &error, sizeof error) > 0) {
        tell_client(fmt::format("failed {}", error));
        return std::nullopt;
    }
    tell_client(fmt::format("started {}", pid));
    return pid;
}

class Watch {
public:
    Watch(int app, AppChannels& channels, std::string_view quit_message)
        : app_{app}, channels_{channels}, quit_message_{quit_message} {}

    // The app's wait status.
    int until_app_ends() {
        sigset_t child_ended;
        sigemptyset(&child_ended);
        sigaddset(&child_ended, SIGCHLD);
        const Descriptor signals{signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK)};
        for (;;) {
            int status = 0;
            while (const int ended = waitpid(-1, &status, WNOHANG)) {
                if (ended == app_ || ended < 0) return status;
            }
            std::array<pollfd, 2> events{
                {{signals.get(), POLLIN, 0}, {deadline_ ? -1 : STDIN_FILENO, POLLIN, 0}}};
            poll(events.data(), events.size(), deadline_ ? 50 : -1);
            for (signalfd_siginfo info{}; read(signals.get(), &info, sizeof info) > 0;) {
            }
            if (events[1].revents != 0) hear_client();
            if (deadline_ && std::chrono::steady_clock::now() > *deadline_) obey(Order::kill);
        }
    }

private:
    void hear_client() {
        if (Order order{}; read(STDIN_FILENO, &order, 1) == 1) return obey(order);
        channels_.receive(Channel::control);
        channels_.send(Channel::control, quit_message_);
        obey(Order::thaw);
        deadline_ = std::chrono::steady_clock::now() + orphan_grace;
    }

    int app_;
    AppChannels& channels_;
    std::string_view quit_message_;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
};

void end_tree() {
    int status = 0;
    while (waitpid(-1, &status, WNOHANG) >= 0) {
        obey(Order::kill);
        waitpid(-1, &status, 0);
        while (waitpid(-1, &status, WNOHANG) > 0) {
        }
    }
}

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

int run_keeper(std::span<char*> arguments, std::string_view quit_message) {
    // Signals meant for the app's group, or for everything called divvy, must not end the keeper
    // before the tree.
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const Descriptor slots{open("..", O_RDONLY | O_CLOEXEC)};
    flock(slots.get(), LOCK_SH);

    Result<AppChannels> channels =
        AppChannels::attach(".", parse_integer(arguments[0]).value_or(0));
    if (!channels) {
        tell_client(fmt::format("failed {}", errno));
        return 1;
    }
    const std::optional<int> app = start_app(arguments);
    const int status = app ? Watch{*app, *channels, quit_message}.until_app_ends() : 0;
    end_tree();
    if (app) tell_client(fmt::format("ended {} {}", status, tree_cpu_microseconds()));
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
