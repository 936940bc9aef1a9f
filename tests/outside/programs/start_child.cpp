// Runs a shell command in a child that is given no variables but the named ones:
// start-child WAY COMMAND [NAME=VALUE]...
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

constexpr const char* shell = "/bin/sh";

void execute(std::string_view way, char* const* words, char** variables) {
    if (way == "execve" || way == "vfork") execve(shell, words, variables);
    if (way == "execve_null") execve(shell, words, nullptr);
    if (way == "execvpe") execvpe("sh", words, variables);
    if (way == "execle") execle(shell, words[0], words[1], words[2], nullptr, variables);
    if (way == "fexecve") fexecve(open(shell, O_RDONLY), words, variables);
    if (way == "execveat") execveat(AT_FDCWD, shell, words, variables, 0);
    environ = variables;
    if (way == "execv") execv(shell, words);
    if (way == "execvp") execvp("sh", words);
    if (way == "execl") execl(shell, words[0], words[1], words[2], nullptr);
    if (way == "execlp") execlp("sh", words[0], words[1], words[2], nullptr);
    _exit(127);
}

int run_in_own_environment(std::string_view way, const char* command, char** variables) {
    if (way == "system_after_clearenv") {
        clearenv();
        for (; *variables != nullptr; ++variables) putenv(*variables);
    } else {
        environ = variables;
    }
    return way == "popen" ? pclose(popen(command, "w")) : std::system(command);
}

int run(std::string_view way, char* command, char** variables) {
    if (way.starts_with("system") || way == "popen")
        return run_in_own_environment(way, command, variables);
    const std::array<char*, 4> words{const_cast<char*>("sh"), const_cast<char*>("-c"), command};
    pid_t child = -1;
    if (way == "posix_spawn") {
        posix_spawn(&child, shell, nullptr, nullptr, words.data(), variables);
    } else if (way == "posix_spawnp") {
        posix_spawnp(&child, "sh", nullptr, nullptr, words.data(), variables);
    } else {
        child = way == "vfork" ? vfork() : fork();
        if (child == 0) execute(way, words.data(), variables);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

}  // namespace

int main(int argc, char** argv) {
    return argc >= 3 && run(argv[1], argv[2], argv + 3) == 0 ? 0 : 1;
}
