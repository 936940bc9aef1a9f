// What the test drivers, loads and renderers need of the system.
#pragma once

#include <cstddef>
#include <cstdint>

namespace os {

// In nanoseconds, on the clock of PoCL's profiling, which all of these use.
std::int64_t raw_now();

// The nanoseconds of CPU time that this process has used, and this thread.
std::int64_t cpu_time();
std::int64_t thread_cpu_time();

inline void spin_until(std::int64_t time) {
    while (raw_now() < time) {
    }
}

// The file is made if it is not there.
void* map_shared_file(const char* path, std::size_t size);

// A library's function as an app looks it up, as it has it by linking, and as it really is.
void* looked_up(const char* library, const char* name);
void* linked(const char* library, const char* name);
void* unhooked(const char* library, const char* name);

}  // namespace os
