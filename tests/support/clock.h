// The clock of PoCL's profiling, which the test drivers and renderers use too.
#pragma once

#include <cstdint>
#include <ctime>

inline std::int64_t raw_now() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

inline void spin_until(std::int64_t time) {
    while (raw_now() < time) {
    }
}
