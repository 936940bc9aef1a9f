#include "host/app/app_start-posix.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "gate/environment.h"
#include "gate/sockets.h"
#include "host/process/descriptor_limit.h"
#include "host/process/process_table.h"
#include "host/sandbox/entry-posix.h"
#include "host/sandbox/places-posix.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::size_t first_variable = 4;

// What the new process tells the keeper. An errno follows a failure.
enum class Report : unsigned char { listener, not_prepared, not_run };

[[noreturn]] void give_up(int keeper, Report report) {
    const std::array<unsigned char, 2> message{static_cast<unsigned char>(report),
                                               static_cast<unsigned char>(errno)};
    _exit(write(keeper, message.data(), message.size()) < 0 ? 2 : 1);
}

void take_place_and_priority(std::span<char*> arguments) {
    const std::optional<int> nice = parse_integer(arguments[1]);
    if (nice && setpriority(PRIO_PROCESS, 0, *nice) != 0) std::perror("setpriority");
    const sched_param no_priority{};
    if (std::string_view{arguments[2]} == "idle") sched_setscheduler(0, SCHED_IDLE, &no_priority);

    std::istringstream listed{arguments[3]};
    const std::vector<int> cpus{std::istream_iterator<int>{listed}, {}};
    if (!cpus.empty()) set_affinity(getpid(), cpus);
}

// The app must not keep the listener, or it could answer its own calls.
void enter(const Sandbox& sandbox, const FileRules& rules, bool uses_gpu, int keeper) {
    const std::optional<Descriptor> calls = enter_sandbox(rules);
    if (!calls || (*calls && !gate::FileMessage::send(keeper, calls->get())))
        give_up(keeper, Report::not_prepared);
    // Intel's driver keeps no cache unless its folder is there.
    if (uses_gpu) mkdir(kernel_cache_of(sandbox).c_str(), 0777);
}

[[noreturn]] void become_app(std::span<char*> arguments, const Environment& environment,
                             int keeper) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0)
        give_up(keeper, Report::not_prepared);
    take_place_and_priority(arguments);
    restore_descriptor_limit();
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    char** const command = &*std::ranges::find(arguments, std::string_view{"--"}) + 1;
    execv(command[0], command);
    give_up(keeper, Report::not_run);
}

Environment variables_in(std::span<char*> arguments) {
    Environment environment;
    for (const std::string_view setting : arguments.subspan(first_variable)) {
        if (setting == "--") break;
        const std::size_t at = setting.find('=');
        environment.emplace(setting.substr(0, at), setting.substr(at + 1));
    }
    return environment;
}

bool prepare(const Sandbox& sandbox, KeptApp& app, Environment& environment) {
    Result<FileRules> rules = file_rules_for(sandbox);
    if (!rules) {
        std::fprintf(stderr, "Divvy could not set up the sandbox: %s\n", rules.error().c_str());
        errno = EACCES;
        return false;
    }
    app.rules = std::move(*rules);
    if (environment.contains(gate::variable::mps_folder)) {
        std::error_code error;
        app.rules.own.push_back(
            std::filesystem::canonical(environment[gate::variable::mps_folder], error));
    }
    environment.merge(environment_inside(sandbox, app.rules));
    std::optional<std::vector<PageLender>> lenders = lend_pages(environment);
    if (lenders) app.lenders = std::move(*lenders);
    return lenders.has_value();
}

// The socket closes as the program starts.
tl::expected<KeptApp, StartFailure> await_start(KeptApp app, const Descriptor& socket) {
    for (;;) {
        gate::FileMessage message;
        if (message.receive(socket.get()) <= 0) return app;
        const auto report = static_cast<Report>(message.byte());
        if (report == Report::listener) {
            app.calls = Descriptor{message.file()};
            if (app.calls) continue;
            return tl::unexpected{StartFailure{EMFILE}};
        }
        unsigned char error = 0;
        if (read(socket.get(), &error, 1) != 1) error = EIO;
        return tl::unexpected{StartFailure{error, report == Report::not_run}};
    }
}

}  // namespace

tl::expected<KeptApp, StartFailure> start_kept_app(std::span<char*> arguments,
                                                   const std::optional<Sandbox>& sandbox,
                                                   bool starts_services) {
    KeptApp app;
    Environment environment = variables_in(arguments);
    std::array<int, 2> ends{};
    if ((sandbox && !prepare(*sandbox, app, environment)) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return tl::unexpected{StartFailure{errno}};
    const Descriptor ours{ends[0]};
    app.pid = fork();
    const int error = errno;
    if (app.pid == 0) {
        if (starts_services) setpgid(0, 0);
        if (sandbox)
            enter(*sandbox, app.rules, environment.contains(gate::variable::page), ends[1]);
        become_app(arguments, environment, ends[1]);
    }
    close(ends[1]);
    if (app.pid < 0) return tl::unexpected{StartFailure{error}};
    return await_start(std::move(app), ours);
}

}  // namespace divvy
