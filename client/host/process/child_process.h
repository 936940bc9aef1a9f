// Starting Divvy's helper programs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/system/files.h"

namespace divvy {

// The path of a helper program or library, found from that of the running program.
Path helper_path(const std::string& name);

// The value of an environment variable, or empty.
std::string environment_value(const char* name);

using Environment = std::map<std::string, std::string>;

// How this system lists folders in a variable, and which variable leads to libraries.
struct PathList {
    char separator;
    const char* for_libraries;
};
extern const PathList path_list;

// Puts `entry` first in a variable that is such a list, before what this process inherited.
void put_first(Environment& environment, const char* name, const std::string& entry);

// Has a helper library loaded into every process that gets the environment.
void preload(Environment& environment, const std::string& library);

// Replaces this process with the command, which is looked for in PATH. Returns only on failure.
// On Windows this process waits for it, and exits as it did.
Result<> become(std::span<char*> command, const Environment& environment);

// For this process and all that it starts, unless the variable is set already.
void set_environment_default(const char* name, const std::string& value);

int own_process_id();

// The calling process exits, and a child without a terminal goes on in its place.
Result<> go_into_background(const Path& error_file);

inline constexpr int killing_signal = 9;

struct ProcessEnd {
    int exit_code = 0;
    int signal = 0;  // that killed it, or 0; for a crash on Windows its status, which is negative
};

ProcessEnd decode_wait_status(int status);

// A child in a process group of its own, so that Ctrl-C reaches only the client. Its standard input
// and output lead to one socket of the parent's.
class ChildProcess {
public:
    struct Launch {
        Path program;
        std::vector<std::string> arguments;
        Path directory;           // empty: the parent's
        Path error_file;          // appended to; empty: errors are discarded
        Environment environment;  // laid over the parent's
    };

    static Result<ChildProcess> start(const Launch& launch);

    ChildProcess(ChildProcess&& other) noexcept;
    ChildProcess& operator=(ChildProcess&&) = delete;

    // Kills the child's group unless it was finished or abandoned.
    ~ChildProcess();

    int pid() const { return pid_; }
    int socket() const;

    void send(std::string_view bytes) const;

    // What the child has written, after waiting for at most `patience`: empty if that is nothing
    // so far, and absent once it has closed its end.
    std::optional<std::string> receive(Seconds patience = {}) const;

    // All that the child writes until it closes its end, or nothing if that takes too long.
    std::optional<std::string> receive_all(Seconds patience) const;

    void set_stopped(bool is_stopped) const;

    // Kills what is left of the child's group, and returns how the child itself ended.
    ProcessEnd finish();

    // Kills it without waiting, as a process that is stuck in a driver may never end.
    void dismiss();

    // Closes the socket and leaves the child to end by itself.
    void abandon();

private:
    struct Link;
    ChildProcess(int pid, std::shared_ptr<Link> link) : pid_{pid}, link_{std::move(link)} {}

    int pid_;
    std::shared_ptr<Link> link_;
};

}  // namespace divvy
