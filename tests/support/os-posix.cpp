#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

#include "os.h"

namespace os {
namespace {

std::int64_t read_clock(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

std::int64_t raw_now() {
    return read_clock(CLOCK_MONOTONIC_RAW);
}

std::int64_t cpu_time() {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

std::int64_t thread_cpu_time() {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void* map_shared_file(const char* path, std::size_t size) {
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (ftruncate(file, static_cast<off_t>(size)) != 0) std::abort();
    return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

void* looked_up(const char* library, const char* name) {
    return dlsym(dlopen(library, RTLD_NOW), name);
}

void* linked(const char* /*library*/, const char* name) {
    return dlsym(RTLD_DEFAULT, name);
}

// The gate stands in for dlsym.
void* unhooked(const char* library, const char* name) {
    const auto real_dlsym = reinterpret_cast<decltype(&dlsym)>(
        dlvsym(dlopen("libc.so.6", RTLD_NOW), "dlsym", "GLIBC_2.34"));
    return real_dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), name);
}

}  // namespace os
