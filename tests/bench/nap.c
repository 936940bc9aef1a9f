// The least that an app can be. It sleeps for argv[1] seconds, and then adds a line to the file
// argv[2]: when it began and ended, and the CPU time that it took.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
    const double began = seconds_on(CLOCK_MONOTONIC);
    if (argc < 3) return 2;
    const double length = strtod(argv[1], NULL);
    const struct timespec nap = {(time_t)length, (long)((length - (double)(time_t)length) * 1e9)};
    nanosleep(&nap, NULL);
    FILE* const finish = fopen("boinc_finish_called", "w");
    FILE* const record = fopen(argv[2], "a");
    if (finish == NULL || record == NULL) return 1;
    fputs("0\n", finish);
    fprintf(record, "%f %f %f\n", began, seconds_on(CLOCK_MONOTONIC),
            seconds_on(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}
