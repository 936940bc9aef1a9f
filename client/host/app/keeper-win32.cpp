#include "host/app/keeper.h"

#include <cstdlib>
#include <iterator>
#include <sstream>
#include <thread>

#include "host/app/app_channels.h"
#include "host/app/app_conventions.h"
#include "host/app/run_mark.h"
#include "host/app/slot.h"
#include "host/process/spawn-win32.h"
#include "host/process/terminal.h"
#include "host/sandbox/app_token-win32.h"
#include "host/sandbox/places-win32.h"
#include "host/system/open_file-win32.h"
#include "model/base/text.h"

namespace divvy {
namespace {

// An event of this name exists while any keeper of those slots does, whoever has logged in.
std::wstring name_of_keepers(const Path& slots) {
    return L"Global\\divvy-keepers-" + wide(identity_of_folder(slots));
}

DWORD priority_class(std::optional<int> nice) {
    if (!nice) return GetPriorityClass(GetCurrentProcess());
    if (*nice >= 19) return IDLE_PRIORITY_CLASS;
    if (*nice > 0) return BELOW_NORMAL_PRIORITY_CLASS;
    if (*nice == 0) return NORMAL_PRIORITY_CLASS;
    return *nice >= -10 ? ABOVE_NORMAL_PRIORITY_CLASS : HIGH_PRIORITY_CLASS;
}

// The app's processes. Windows ends them if the keeper is killed.
class Job {
public:
    Job() : job_{descriptor_of(CreateJobObjectW(nullptr, job_below(own_process_id()).c_str()))} {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        SetInformationJobObject(handle(), JobObjectExtendedLimitInformation, &limits,
                                sizeof limits);
    }

    HANDLE handle() const { return handle_of(job_); }

    // Windows has no signal that asks a process to end.
    void obey(Order order) {
        switch (order) {
            case Order::freeze: return freeze();
            case Order::thaw: return thaw();
            case Order::terminate:
            case Order::kill: TerminateJobObject(handle(), killed_status); break;
            case Order::pause_container:
            case Order::claim: break;
        }
    }

    // Jobs nest, so this holds even if the process is in another.
    void claim(int pid) const {
        const Descriptor process =
            descriptor_of(OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, pid));
        if (process) AssignProcessToJobObject(handle(), handle_of(process));
    }

    // Ends the job, and returns the CPU time of all processes that were ever in it.
    Seconds end() const {
        TerminateJobObject(handle(), killed_status);
        while (!members_of(handle()).empty()) Sleep(5);
        return cpu_time_of(handle());
    }

private:
    // A process may start another before it is stopped, so this repeats until none is new.
    void freeze() {
        for (std::size_t before = frozen_.size() + 1; before != frozen_.size();) {
            before = frozen_.size();
            for (const int pid : members_of(handle())) {
                if (frozen_.contains(pid)) continue;
                Descriptor process = descriptor_of(
                    OpenProcess(PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION, FALSE, pid));
                BOOL is_ours = FALSE;
                if (process) IsProcessInJob(handle_of(process), handle(), &is_ours);
                if (is_ours == FALSE) continue;
                set_process_stopped(handle_of(process), true);
                frozen_[pid] = std::move(process);
            }
        }
    }

    void thaw() {
        for (const auto& [pid, process] : std::exchange(frozen_, {}))
            set_process_stopped(handle_of(process), false);
    }

    Descriptor job_;
    std::map<int, Descriptor> frozen_;
};

void serve_client(Job& job, AppChannels& channels, std::string_view quit_message, Seconds grace) {
    Order order{};
    for (DWORD count = 0;
         ReadFile(GetStdHandle(STD_INPUT_HANDLE), &order, 1, &count, nullptr) != 0;) {
        if (count != 1) continue;
        int pid = 0;
        if (order == Order::claim &&
            ReadFile(GetStdHandle(STD_INPUT_HANDLE), &pid, sizeof pid, &count, nullptr) != 0)
            job.claim(pid);
        job.obey(order);
    }
    channels.receive(Channel::control);
    channels.send(Channel::control, quit_message);
    job.obey(Order::thaw);
    std::this_thread::sleep_for(grace);
    job.obey(Order::kill);
}

bool is_shortage(DWORD error) {
    return error == ERROR_NOT_ENOUGH_MEMORY || error == ERROR_OUTOFMEMORY ||
           error == ERROR_TOO_MANY_OPEN_FILES || error == ERROR_NO_SYSTEM_RESOURCES ||
           error == ERROR_COMMITMENT_LIMIT || error == ERROR_NOT_ENOUGH_QUOTA ||
           error == ERROR_SHARING_VIOLATION;
}

// Gives the app's token. init_data.xml inherits nothing, and was written before the slot was open.
Result<Descriptor> prepare_sandbox(const Sandbox& sandbox) {
    const Path init_data = sandbox.slot / slot_file::init_data;
    return prepare_places(sandbox)
        .and_then([&] { return path_exists(init_data) ? make_private(init_data) : Result<>{}; })
        .and_then([&] { return make_app_token(sid_of_project(sandbox.project)); });
}

// It follows four values, the settings for the environment, and "--".
std::span<char*>::iterator program_in(std::span<char*> arguments) {
    return std::ranges::find(arguments.subspan(4), std::string_view{"--"}) + 1;
}

// While this is open the project's folder is not empty, so no app can turn it into a junction.
Descriptor hold_program(std::span<char*> arguments) {
    return open_existing(std::filesystem::absolute(*program_in(arguments)).lexically_normal(),
                         {.sharing = share_contents, .flags = FILE_FLAG_OPEN_REPARSE_POINT});
}

tl::expected<Spawned, DWORD> start_in(const Job& job, std::span<char*> arguments,
                                      const std::optional<Sandbox>& sandbox,
                                      const Descriptor& token) {
    const Descriptor nothing = open_stream({});
    std::istringstream cpus{arguments[3]};
    Spawn launch{.streams{handle_of(nothing), handle_of(nothing), GetStdHandle(STD_ERROR_HANDLE)},
                 .flags = CREATE_NO_WINDOW,
                 .priority = priority_class(parse_integer(arguments[1])),
                 .job = job.handle(),
                 .cpus{std::istream_iterator<int>{cpus}, std::istream_iterator<int>{}}};
    if (sandbox) {
        launch.token = handle_of(token);
        launch.environment = environment_inside(
            folder_name_for_apps(sandbox->project,
                                 sandbox->project.lexically_relative(sandbox->slot)),
            folder_name_for_apps(sandbox->slot, "."));
    }
    const auto word = program_in(arguments);
    for (const std::string_view setting : std::span{arguments.begin() + 4, word - 1}) {
        const std::size_t at = setting.find('=');
        launch.environment.emplace(setting.substr(0, at), setting.substr(at + 1));
    }
    launch.program = Path{*word}.make_preferred();
    launch.words = {launch.program.string()};
    launch.rest_of_line = join(std::vector<std::string>{word + 1, arguments.end()}, " ");
    // Apps also ask for their working folder in the ANSI code page.
    launch.directory =
        std::filesystem::absolute(folder_name_for_apps(std::filesystem::current_path(), "."));
    return spawn(launch);
}

}  // namespace

int run_keeper(std::span<char*> arguments, const std::optional<Sandbox>& sandbox,
               const std::optional<KeptGuest>& guest, std::string_view quit_message) {
    // A missing library must end the app, and not show a dialog that nobody sees.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    const bool is_in_slot = !sandbox || SetCurrentDirectoryW(sandbox->slot.c_str()) != 0;
    const Descriptor presence =
        descriptor_of(CreateEventW(nullptr, TRUE, FALSE, name_of_keepers("..").c_str()));
    const std::optional<RunMark> mark = read_run_mark(std::filesystem::current_path());
    Result<AppChannels> channels =
        AppChannels::attach(".", parse_integer(arguments[0]).value_or(0));
    Job job;
    const Result<Descriptor> token = sandbox ? prepare_sandbox(*sandbox) : Descriptor{};
    if (!token) fmt::print(stderr, "Divvy could not set up the sandbox: {}\n", token.error());
    const bool is_ready = is_in_slot && channels && token;
    const Descriptor program = hold_program(arguments);
    const DWORD obstacle = !token      ? ERROR_ACCESS_DENIED
                           : !is_ready ? ERROR_NOT_FOUND
                                       : GetLastError();
    const auto app =
        is_ready && program ? start_in(job, arguments, sandbox, *token) : tl::unexpected{obstacle};
    if (!app) {
        const bool is_unable = !is_ready || is_shortage(app.error());
        show_now(fmt::format("{} {}\n", is_unable ? "unable" : "failed", app.error()));
        return 1;
    }
    show_now(fmt::format("started {}\n", app->pid));

    std::thread{serve_client, std::ref(job), std::ref(*channels), quit_message,
                Seconds{guest ? guest_grace : orphan_grace}}
        .detach();
    DWORD status = killed_status;
    WaitForSingleObject(handle_of(app->process), INFINITE);
    GetExitCodeProcess(handle_of(app->process), &status);
    const Seconds cpu_time = job.end();
    close_run(mark);
    show_now(fmt::format("ended {} {:.0f}\n", static_cast<int>(status), cpu_time.count() * 1e6));
    // The other thread still uses what is here.
    std::_Exit(0);
}

bool await_old_keepers(const Path& slots, Seconds patience) {
    const std::wstring name = name_of_keepers(slots);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (descriptor_of(OpenEventW(SYNCHRONIZE, FALSE, name.c_str()))) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        Sleep(10);
    }
    return true;
}

std::string mark_of_slot(const Path& slot) {
    return "DIVVY_SLOT=" + identity_of_folder(slot);
}

// There are none: a job's processes end with its keeper.
void kill_strays(std::span<const Path> /*slots*/) {}
void kill_claimed(const TaskTree& /*tree*/) {}

}  // namespace divvy
