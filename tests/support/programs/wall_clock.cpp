// Preloaded, it sets a program's clocks ahead by the seconds in the file $DIVVY_TEST_CLOCK. That
// holds a 64-bit number for the wall clock and one for the steady clock, which a test may change.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

const std::atomic<std::int64_t>* map_offset() {
    const int file = open(std::getenv("DIVVY_TEST_CLOCK"), O_RDONLY);
    const void* offset = mmap(nullptr, 2 * sizeof(std::int64_t), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return static_cast<const std::atomic<std::int64_t>*>(offset);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    static const std::atomic<std::int64_t>* const offset = map_offset();
    const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    if (clock == CLOCK_REALTIME) time->tv_sec += offset[0];
    if (clock == CLOCK_MONOTONIC) time->tv_sec += offset[1];
    return status;
}

// The kernel knows nothing of the offset, so the program must wake often to see it.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int timerfd_settime(int timer, int flags, const itimerspec* wanted,
                               itimerspec* old) noexcept {
    constexpr long longest_nanoseconds = 20'000'000;
    itimerspec time = *wanted;
    if (time.it_value.tv_sec > 0 || time.it_value.tv_nsec > longest_nanoseconds)
        time.it_value = {0, longest_nanoseconds};
    return static_cast<int>(syscall(SYS_timerfd_settime, timer, flags, &time, old));
}
