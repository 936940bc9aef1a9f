#include "host/process/child_process.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "host/process/spawn-win32.h"

namespace divvy {
namespace {

Path own_program() {
    std::wstring path(32767, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
    return path;
}

struct Pipe {
    Pipe() {
        HANDLE from = nullptr;
        HANDLE to = nullptr;
        CreatePipe(&from, &to, nullptr, 1 << 16);
        reading = descriptor_of(from);
        writing = descriptor_of(to);
    }

    Descriptor reading;
    Descriptor writing;
};

// Copies a child's output to a socket. The event loop cannot wait for a pipe, and a socket that the
// child owned would lose unsent data at its exit. The C runtime's carriage returns are dropped.
void pass_on(Descriptor pipe, Socket socket) {
    std::array<char, 1 << 14> block{};
    for (DWORD count = 0;
         ReadFile(handle_of(pipe), block.data(), block.size(), &count, nullptr) != 0;) {
        const char* const end = std::remove(block.data(), block.data() + count, '\r');
        if (send(socket.get(), block.data(), static_cast<int>(end - block.data()), 0) < 0) return;
    }
}

// It lasts as long as the process, as it keeps the account of children that have ended.
HANDLE own_job() {
    static const Descriptor job =
        descriptor_of(CreateJobObjectW(nullptr, job_below(own_process_id()).c_str()));
    return handle_of(job);
}

}  // namespace

struct ChildProcess::Link {
    Descriptor process;
    Descriptor input;
    Socket output;
    bool is_stopped = false;
};

const PathList path_list{';', "PATH"};

Path helper_path(const std::string& name) {
    Path path = own_program().parent_path().parent_path() / "lib" / "divvy" / name;
    return path.has_extension() || name.empty() ? path : path.concat(".exe");
}

void preload(Environment& environment, const std::string& library) {
    environment[preload_variable] = helper_path(library).string();
}

Result<> become(std::span<char*> command, const Environment& environment) {
    const auto child = spawn({.words{command.begin(), command.end()}, .environment = environment});
    if (!child) return failure("cannot run {}: {}", command[0], last_error(child.error()));
    SetConsoleCtrlHandler(nullptr, TRUE);
    DWORD status = 1;
    WaitForSingleObject(handle_of(child->process), INFINITE);
    GetExitCodeProcess(handle_of(child->process), &status);
    std::exit(static_cast<int>(status));
}

void set_environment_default(const char* name, const std::string& value) {
    if (environment_value(name).empty()) _putenv_s(name, value.c_str());
}

// There is no fork, so the program starts again and finds this variable.
Result<> go_into_background(const Path& error_file) {
    constexpr const char* mark = "DIVVY_IN_BACKGROUND";
    if (!environment_value(mark).empty()) {
        _putenv_s(mark, "");
        return {};
    }
    const Descriptor nothing = open_stream({});
    const Descriptor errors = open_stream(error_file);
    const auto child = spawn({.program = own_program(),
                              .words{__argv, __argv + __argc},
                              .environment{{mark, "1"}},
                              .streams{handle_of(nothing), handle_of(nothing), handle_of(errors)},
                              .flags = DETACHED_PROCESS});
    if (!child) return failure("cannot go into the background: {}", last_error(child.error()));
    std::exit(0);
}

int own_process_id() {
    return static_cast<int>(GetCurrentProcessId());
}

ProcessEnd decode_wait_status(int status) {
    constexpr DWORD could_not_load_at_logoff = 0xC000026B;
    constexpr DWORD could_not_load = 0xC0000142;
    switch (const auto code = static_cast<DWORD>(status)) {
        case killed_status:
        case STATUS_CONTROL_C_EXIT: return {.signal = killing_signal};
        // The computer is shutting down or short of something, which says nothing of the task.
        case could_not_load:
        case could_not_load_at_logoff: return {};
        default: return code >> 28 == 0xC ? ProcessEnd{.signal = status} : ProcessEnd{status};
    }
}

Result<ChildProcess> ChildProcess::start(const Launch& launch) {
    const auto refusal = [&](const std::string& cause) {
        return failure("cannot start {}: {}", launch.program.string(), cause);
    };
    Result<std::pair<Socket, Socket>> sockets = socket_pair();
    if (!sockets) return refusal(sockets.error());
    const Descriptor errors = open_stream(launch.error_file);
    if (!errors) return refusal(last_error());
    Pipe input;
    Pipe output;
    std::vector<std::string> words{launch.program.string()};
    words.insert(words.end(), launch.arguments.begin(), launch.arguments.end());
    auto child =
        spawn({.program = launch.program,
               .words = words,
               .directory = launch.directory,
               .environment = launch.environment,
               .streams{handle_of(input.reading), handle_of(output.writing), handle_of(errors)},
               .flags = DETACHED_PROCESS,
               .job = own_job()});
    if (!child) return refusal(last_error(child.error()));

    DWORD never_waiting = PIPE_NOWAIT;
    SetNamedPipeHandleState(handle_of(input.writing), &never_waiting, nullptr, nullptr);
    std::thread{pass_on, std::move(output.reading), std::move(sockets->second)}.detach();
    return ChildProcess{
        child->pid, std::make_shared<Link>(Link{std::move(child->process), std::move(input.writing),
                                                std::move(sockets->first)})};
}

int ChildProcess::socket() const {
    return link_->output.get();
}

void ChildProcess::send(std::string_view bytes) const {
    DWORD count = 0;
    WriteFile(handle_of(link_->input), bytes.data(), static_cast<DWORD>(bytes.size()), &count,
              nullptr);
}

std::optional<std::string> ChildProcess::receive(Seconds patience) const {
    WSAPOLLFD waiting{static_cast<SOCKET>(socket()), POLLIN, 0};
    if (WSAPoll(&waiting, 1, std::max(0, static_cast<int>(patience.count() * 1000))) == 0)
        return "";
    std::array<char, 1 << 14> block{};
    const int count = recv(socket(), block.data(), block.size(), 0);
    return count > 0 ? std::optional{std::string(block.data(), count)} : std::nullopt;
}

void ChildProcess::set_stopped(bool is_stopped) const {
    if (std::exchange(link_->is_stopped, is_stopped) != is_stopped)
        set_process_stopped(handle_of(link_->process), is_stopped);
}

void ChildProcess::dismiss() {
    TerminateProcess(handle_of(link_->process), killed_status);
    abandon();
}

// A process that is stuck in a driver may not end even when it is killed.
ProcessEnd ChildProcess::finish() {
    constexpr DWORD patience = 2000;
    pid_ = 0;
    HANDLE process = handle_of(link_->process);
    TerminateProcess(process, killed_status);
    DWORD status = killed_status;
    if (WaitForSingleObject(process, patience) == WAIT_OBJECT_0)
        GetExitCodeProcess(process, &status);
    return decode_wait_status(static_cast<int>(status));
}

}  // namespace divvy
