#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "gate/system.h"
#include "gate/win32.h"

// NOLINTNEXTLINE(readability-identifier-naming): the name is Windows'
extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace divvy::gate {
namespace {

constexpr Nanoseconds system_tick = 100;

template <class Function>
Function* system_function(const char* name) {
    return reinterpret_cast<Function*>(find_function(GetModuleHandleW(L"kernelbase.dll"), name));
}

void read_performance_counter(ULONGLONG* ticks) {
    LARGE_INTEGER count{};
    LARGE_INTEGER rate{};
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    constexpr Nanoseconds per_second = second / system_tick;
    *ticks = count.QuadPart / rate.QuadPart * per_second +
             count.QuadPart % rate.QuadPart * per_second / rate.QuadPart;
}

// Any other wait ends only at a tick of the system's clock, of which there may be 64 a second. This
// kind of timer came with Windows 10 1803, and is good to about 0.5 ms.
HANDLE make_timer() {
    constexpr DWORD high_resolution = 2;
    HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS);
    return timer != nullptr ? timer : CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS);
}

// The calling thread's own, or null.
HANDLE timer_set_to(Nanoseconds duration) {
    static constinit DWORD slot = FLS_OUT_OF_INDEXES;
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { slot = FlsAlloc([](void* timer) { CloseHandle(timer); }); });
    if (slot == FLS_OUT_OF_INDEXES) return nullptr;
    if (FlsGetValue(slot) == nullptr) FlsSetValue(slot, make_timer());
    HANDLE timer = FlsGetValue(slot);
    const LARGE_INTEGER from_now{.QuadPart = -std::max<Nanoseconds>(duration / system_tick, 1)};
    return SetWaitableTimer(timer, &from_now, 0, nullptr, nullptr, FALSE) != 0 ? timer : nullptr;
}

// WaitOnAddress does not reach other processes. A global semaphore reaches every session and needs
// no privilege, and as it lasts only while someone waits, no stale count stays in it.
HANDLE open_semaphore(std::uint64_t number) {
    std::array<char, 48> name{};
    std::snprintf(name.data(), name.size(), "Global\\divvy-bell-%llx", number);
    return CreateSemaphoreExA(OpenToAll{}.attributes(), 0, MAXLONG, name.data(), 0,
                              SYNCHRONIZE | SEMAPHORE_MODIFY_STATE);
}

}  // namespace

std::uint64_t unique_number() {
    static constinit std::atomic<std::uint32_t> count = 0;
    const auto serial = static_cast<std::uint32_t>(GetTickCount() * 1024 + ++count);
    return std::uint64_t{GetCurrentProcessId()} << 32 | serial;
}

// The performance counter runs on through system sleep, so it serves only where there is no better.
Nanoseconds monotonic_now() {
    using Clock = void(ULONGLONG*);
    static constinit std::atomic<Clock*> clock = nullptr;
    if (clock == nullptr) {
        auto* const unbiased = system_function<Clock>("QueryUnbiasedInterruptTimePrecise");
        clock = unbiased != nullptr ? unbiased : read_performance_counter;
    }
    ULONGLONG ticks = 0;
    clock.load()(&ticks);
    return static_cast<Nanoseconds>(ticks) * system_tick;
}

void nap(Nanoseconds duration) {
    if (HANDLE timer = timer_set_to(duration)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep(1);
    }
}

void Bell::ring() {
    ++rings;
    const auto count = static_cast<LONG>(sleepers.exchange(0));
    HANDLE semaphore = count > 0 ? open_semaphore(name) : nullptr;
    if (semaphore == nullptr) return;
    ReleaseSemaphore(semaphore, count, nullptr);
    CloseHandle(semaphore);
}

void Bell::await(std::uint32_t heard, Nanoseconds longest) const {
    if (std::uint64_t none = 0; name == none) name.compare_exchange_strong(none, unique_number());
    const std::array<HANDLE, 2> either{open_semaphore(name), timer_set_to(longest)};
    ++sleepers;
    const DWORD woken_by =
        rings == heard ? WaitForMultipleObjects(2, either.data(), FALSE, INFINITE) : WAIT_TIMEOUT;
    if (woken_by != WAIT_OBJECT_0)
        update(sleepers, [](std::uint32_t count) { return std::max(count, 1U) - 1; });
    if (either[0] != nullptr) CloseHandle(either[0]);
    if (woken_by == WAIT_FAILED) nap(std::min(longest, millisecond));
}

bool start_thread(void* (*run)(void*), void* argument) {
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, run, argument) != 0) return false;
    if (auto* const describe = system_function<HRESULT(HANDLE, PCWSTR)>("SetThreadDescription"))
        describe(pthread_gethandle(thread), L"divvy-gate");
    return pthread_detach(thread) == 0;
}

void run_in_forked_children(void (* /*action*/)()) {}

bool other_threads_are_killed() {
    return RtlDllShutdownInProgress() != 0;
}

// By default the reset comes after 2 s, some of which may pass before the gate has the launch.
bool may_end_in_reset(Nanoseconds stall) {
    return stall > 1800 * millisecond;
}

int process_id() {
    return static_cast<int>(GetCurrentProcessId());
}

void set_variable(const char* name, const char* value) {
    _putenv_s(name, value);
}

void* open_library(const char* file) {
    return LoadLibraryA(file);
}

void* find_function(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

}  // namespace divvy::gate
