// Restores the gate's variables in a child that is started with an environment of its own, as
// BOINC's wrapper starts any job that has a <setenv>. The C library's ways to start a program do
// not call one another by their public names, so the gate stands in for each.
#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "gate/function_ref.h"
#include "gate/inheritance.h"
#include "gate/interposing.h"

namespace divvy::gate {
namespace {

using Strings = char* const*;

// clang-format off
#define DIVVY_STARTERS(each) \
    each(execve) each(execvpe) each(fexecve) each(execveat) each(posix_spawn) each(posix_spawnp) \
    each(system) each(popen) each(clearenv)
// clang-format on

struct Starters {
    bool is_ready = false;
    Inheritance inheritance;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define MEMBER(name) void* name = nullptr;
    DIVVY_STARTERS(MEMBER)
#undef MEMBER
};

// Another library's constructor may start a program before ours has run.
const Starters& starters() {
    static constinit Starters only;
    if (only.is_ready) return only;
    only.inheritance.remember(environ);
#define FIND(name) only.name = real_lookup(RTLD_NEXT, #name);
    DIVVY_STARTERS(FIND)
#undef FIND
    only.is_ready = true;
    return only;
}

// Nothing may be looked up after vfork, and the app may soon clear its own environment.
[[gnu::constructor]] void prepare_starters() {
    starters();
}

#define DIVVY_REAL(name) reinterpret_cast<decltype(&::name)>(divvy::gate::starters().name)

// After vfork, or fork in a program with threads, only the stack may be allocated from.
int with_gate(Strings variables, FunctionRef<int(Strings)> start) {
    const Inheritance& inheritance = starters().inheritance;
    if (!inheritance.is_missing_from(variables)) return start(variables);
    return start(inheritance.restore(variables, alloca(inheritance.room_for(variables))));
}

int execute_path(const char* path, Strings words, Strings variables) {
    return with_gate(variables, [&](Strings all) { return DIVVY_REAL(execve)(path, words, all); });
}

int execute_file(const char* file, Strings words, Strings variables) {
    return with_gate(variables, [&](Strings all) { return DIVVY_REAL(execvpe)(file, words, all); });
}

// Calls `start` with the words of an execl call. `rest` is then past the null that ends them.
int with_words(const char* first, std::va_list& rest, FunctionRef<int(Strings)> start) {
    std::va_list counting;
    va_copy(counting, rest);
    std::size_t count = 1;
    for (const char* word = first; word != nullptr; word = va_arg(counting, char*)) ++count;
    va_end(counting);
    auto** const words = static_cast<char**>(alloca(count * sizeof(char*)));
    words[0] = const_cast<char*>(first);
    for (std::size_t i = 1; i < count; ++i) words[i] = va_arg(rest, char*);
    return start(words);
}

// system and popen pass on the process's own environment, and the gate reads it too.
void restore_own_variables() {
    const Inheritance& inheritance = starters().inheritance;
    if (!inheritance.is_missing_from(environ)) return;
    // An environment is never freed, as other threads may be reading it.
    if (void* const room = std::malloc(inheritance.room_for(environ)))
        environ = inheritance.restore(environ, room);
}

}  // namespace
}  // namespace divvy::gate

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int execve(const char* path, char* const* words, char* const* variables) noexcept {
    return divvy::gate::execute_path(path, words, variables);
}

int execv(const char* path, char* const* words) noexcept {
    return divvy::gate::execute_path(path, words, environ);
}

int execvpe(const char* file, char* const* words, char* const* variables) noexcept {
    return divvy::gate::execute_file(file, words, variables);
}

int execvp(const char* file, char* const* words) noexcept {
    return divvy::gate::execute_file(file, words, environ);
}

int execl(const char* path, const char* first, ...) noexcept {
    std::va_list rest;
    va_start(rest, first);
    const int result =
        divvy::gate::with_words(first, rest, [&](auto words) { return execv(path, words); });
    va_end(rest);
    return result;
}

int execlp(const char* file, const char* first, ...) noexcept {
    std::va_list rest;
    va_start(rest, first);
    const int result =
        divvy::gate::with_words(first, rest, [&](auto words) { return execvp(file, words); });
    va_end(rest);
    return result;
}

int execle(const char* path, const char* first, ...) noexcept {
    std::va_list rest;
    va_start(rest, first);
    const int result = divvy::gate::with_words(
        first, rest, [&](auto words) { return execve(path, words, va_arg(rest, char**)); });
    va_end(rest);
    return result;
}

int fexecve(int file, char* const* words, char* const* variables) noexcept {
    return divvy::gate::with_gate(variables,
                                  [&](auto all) { return DIVVY_REAL(fexecve)(file, words, all); });
}

int execveat(int folder, const char* path, char* const* words, char* const* variables,
             int flags) noexcept {
    return divvy::gate::with_gate(
        variables, [&](auto all) { return DIVVY_REAL(execveat)(folder, path, words, all, flags); });
}

int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* words, char* const* variables) {
    return divvy::gate::with_gate(variables, [&](auto all) {
        return DIVVY_REAL(posix_spawn)(child, path, actions, attributes, words, all);
    });
}

int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* words, char* const* variables) {
    return divvy::gate::with_gate(variables, [&](auto all) {
        return DIVVY_REAL(posix_spawnp)(child, file, actions, attributes, words, all);
    });
}

int system(const char* command) {
    divvy::gate::restore_own_variables();
    return DIVVY_REAL(system)(command);
}

FILE* popen(const char* command, const char* mode) {
    divvy::gate::restore_own_variables();
    return DIVVY_REAL(popen)(command, mode);
}

int clearenv() noexcept {
    const int result = DIVVY_REAL(clearenv)();
    divvy::gate::restore_own_variables();
    return result;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
