// Preloaded, it sets a program's wall clock ahead by the seconds in the file $DIVVY_TEST_CLOCK.
// That holds one 64-bit number, which a test may change at any time.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

const std::atomic<std::int64_t>* map_offset() {
    const int file = open(std::getenv("DIVVY_TEST_CLOCK"), O_RDONLY);
    const void* offset = mmap(nullptr, sizeof(std::int64_t), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return static_cast<const std::atomic<std::int64_t>*>(offset);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    static const std::atomic<std::int64_t>* const offset = map_offset();
    const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    if (clock == CLOCK_REALTIME) time->tv_sec += *offset;
    return status;
}
