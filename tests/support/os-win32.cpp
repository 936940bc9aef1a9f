#include <windows.h>

#include <bit>
#include <chrono>
#include <cstdlib>

#include "os.h"

namespace os {
namespace {

std::int64_t time_used(decltype(&GetProcessTimes) query, HANDLE user_of_time) {
    FILETIME unused{};
    FILETIME kernel{};
    FILETIME user{};
    query(user_of_time, &unused, &unused, &kernel, &user);
    return (std::bit_cast<std::int64_t>(kernel) + std::bit_cast<std::int64_t>(user)) * 100;
}

}  // namespace

std::int64_t raw_now() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

std::int64_t cpu_time() {
    return time_used(GetProcessTimes, GetCurrentProcess());
}

std::int64_t thread_cpu_time() {
    return time_used(GetThreadTimes, GetCurrentThread());
}

void* map_shared_file(const char* path, std::size_t size) {
    HANDLE file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_ALWAYS, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE) std::abort();
    HANDLE section =
        CreateFileMappingA(file, nullptr, PAGE_READWRITE, 0, static_cast<DWORD>(size), nullptr);
    return MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, size);
}

void* looked_up(const char* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(LoadLibraryA(library), name));
}

// What a program imports cannot be asked for by name.
void* linked(const char* library, const char* name) {
    return looked_up(library, name);
}

// That is so only from the system's folder, where the gate changes nothing.
void* unhooked(const char* library, const char* name) {
    return looked_up(library, name);
}

}  // namespace os
