// Preloaded, it makes stock BOINC's timers run fast. The apps that it starts keep real time.
#include <stdlib.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

enum { speed = 8, million = 1000000 };

static long long real_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (long long)now.tv_sec * million + now.tv_nsec / 1000;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int gettimeofday(struct timeval* time, void* zone) {
    static long long start;
    (void)zone;
    if (start == 0) {
        start = real_microseconds();
        unsetenv("LD_PRELOAD");
    }
    const long long now = start + speed * (real_microseconds() - start);
    *time = (struct timeval){now / million, now % million};
    return 0;
}

int select(int count, fd_set* reads, fd_set* writes, fd_set* errors, struct timeval* limit) {
    if (limit == NULL) return pselect(count, reads, writes, errors, NULL, NULL);
    const long long wait = ((long long)limit->tv_sec * million + limit->tv_usec) / speed;
    const struct timespec shorter = {wait / million, wait % million * 1000};
    return pselect(count, reads, writes, errors, &shorter, NULL);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
