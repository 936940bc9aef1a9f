#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "gate/system.h"

namespace divvy::gate {
namespace {

timespec as_timespec(Nanoseconds duration) {
    duration = std::max<Nanoseconds>(duration, 0);
    return {duration / second, duration % second};
}

}  // namespace

Nanoseconds monotonic_now() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * second + now.tv_nsec;
}

void nap(Nanoseconds duration) {
    const timespec interval = as_timespec(duration);
    nanosleep(&interval, nullptr);
}

void Bell::ring() {
    ++rings;
    syscall(SYS_futex, &rings, FUTEX_WAKE, INT_MAX);
}

void Bell::await(std::uint32_t heard, Nanoseconds longest) const {
    const timespec interval = as_timespec(longest);
    syscall(SYS_futex, &rings, FUTEX_WAIT, heard, &interval);
}

bool start_thread(void* (*run)(void*), void* argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread{};
    const bool started = pthread_create(&thread, nullptr, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (started) pthread_setname_np(thread, "divvy-gate");
    return started && pthread_detach(thread) == 0;
}

void run_in_forked_children(void (*action)()) {
    pthread_atfork(nullptr, nullptr, action);
}

bool other_threads_are_killed() {
    return false;
}

// A driver that has a watchdog of its own says so by its errors.
bool may_end_in_reset(Nanoseconds /*stall*/) {
    return false;
}

int process_id() {
    return getpid();
}

void set_variable(const char* name, const char* value) {
    setenv(name, value, 1);
}

void* open_library(const char* file) {
    return dlopen(file, RTLD_NOW);
}

void* find_function(void* library, const char* name) {
    return dlsym(library, name);
}

}  // namespace divvy::gate
