#include "host/process/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "host/system/guarded_path.h"

namespace divvy {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
    return pointers;
}

// Returns an error number, or 0.
int spawn(const ChildProcess::Launch& launch, int socket, pid_t& pid) {
    const GuardedPath errors{launch.error_file.empty() ? "/dev/null" : launch.error_file,
                             GuardedPath::For::writing};
    if (!errors) return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.path().c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0666);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (!launch.directory.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());
    }

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    // A group and not a session: the scheduler would give a session its own share of the CPU,
    // whatever the nice value.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    std::vector<std::string> words{launch.program.string()};
    words.insert(words.end(), launch.arguments.begin(), launch.arguments.end());

    std::vector<std::string> settings;
    for (const auto& [name, value] : launch.environment)
        settings.push_back(fmt::format("{}={}", name, value));
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
        const std::string setting = *inherited;
        if (!launch.environment.contains(setting.substr(0, setting.find('='))))
            settings.push_back(setting);
    }
    const int error = posix_spawn(&pid, words[0].c_str(), &actions, &attributes,
                                  pointers_to(words).data(), pointers_to(settings).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

}  // namespace

struct ChildProcess::Link {
    explicit Link(Descriptor ours) : socket{std::move(ours)} {}

    Descriptor socket;
};

const PathList path_list{':', "LD_LIBRARY_PATH"};

Path helper_path(const std::string& name) {
    std::error_code error;
    const Path program = std::filesystem::read_symlink("/proc/self/exe", error);
    return program.parent_path().parent_path() / "lib" / "divvy" / name;
}

// LD_PRELOAD is also split at spaces, so a path with one goes by the search path.
void preload(Environment& environment, const std::string& library) {
    const Path path = helper_path(library);
    const bool has_space = path.string().find(' ') != std::string::npos;
    if (has_space) put_first(environment, "LD_LIBRARY_PATH", path.parent_path().string());
    put_first(environment, "LD_PRELOAD", has_space ? library : path.string());
}

Result<> become(std::span<char*> command, const Environment& environment) {
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    std::vector<std::string> words(command.begin(), command.end());
    execvp(command[0], pointers_to(words).data());
    return failure("cannot run {}: {}", command[0], std::strerror(errno));
}

void set_environment_default(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 0);
}

Result<> go_into_background(const Path& error_file) {
    const Descriptor errors{
        open(error_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)};
    if (!errors || daemon(1, 0) != 0 || dup2(errors.get(), STDERR_FILENO) < 0) {
        return failure("cannot go into the background: {}", std::strerror(errno));
    }
    return {};
}

int own_process_id() {
    return getpid();
}

ProcessEnd decode_wait_status(int status) {
    if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
    return {.exit_code = WEXITSTATUS(status)};
}

Result<ChildProcess> ChildProcess::start(const Launch& launch) {
    std::array<int, 2> ends{-1, -1};
    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
    Descriptor ours{ends[0]};
    const Descriptor theirs{ends[1]};
    pid_t pid = 0;
    if (error == 0) error = spawn(launch, theirs.get(), pid);
    if (error != 0)
        return failure("cannot start {}: {}", launch.program.string(), std::strerror(error));
    return ChildProcess{pid, std::make_shared<Link>(std::move(ours))};
}

int ChildProcess::socket() const {
    return link_->socket.get();
}

void ChildProcess::send(std::string_view bytes) const {
    ::send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::optional<std::string> ChildProcess::receive(Seconds patience) const {
    pollfd waiting{socket(), POLLIN, 0};
    poll(&waiting, 1, static_cast<int>(patience.count() * 1000));
    std::array<char, 1 << 14> block{};
    const ssize_t count = recv(socket(), block.data(), block.size(), MSG_DONTWAIT);
    if (count > 0) return std::string(block.data(), count);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return "";
    return std::nullopt;
}

void ChildProcess::set_stopped(bool is_stopped) const {
    kill(-pid_, is_stopped ? SIGSTOP : SIGCONT);
}

void ChildProcess::dismiss() {
    kill(-pid_, SIGKILL);
    std::thread{[pid = pid_] {
        while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
        }
    }}.detach();
    abandon();
}

// Until the child is reaped its id cannot be anyone else's, so the group is provably ours.
ProcessEnd ChildProcess::finish() {
    const int pid = std::exchange(pid_, 0);
    kill(-pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    return decode_wait_status(status);
}

}  // namespace divvy
