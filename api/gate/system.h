// Time, sleep, locks and libraries without the C++ library. Times are nanoseconds on the monotonic
// clock, which leaves out system sleep.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

namespace divvy::gate {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds microsecond = 1000;
inline constexpr Nanoseconds millisecond = 1000 * microsecond;
inline constexpr Nanoseconds second = 1000 * millisecond;

Nanoseconds monotonic_now();

// A signal may end it early.
void nap(Nanoseconds duration);

// Wakes sleepers in any process that shares the memory.
struct Bell {
    std::atomic<std::uint32_t> rings;
    // For a system that cannot wait on shared memory itself.
    mutable std::atomic<std::uint32_t> sleepers;
    mutable std::atomic<std::uint64_t> name;

    void ring();
    // Returns at once if it has rung since `rings` was read as `heard`.
    void await(std::uint32_t heard, Nanoseconds longest) const;
};

class Mutex {
public:
    void lock() { pthread_mutex_lock(&mutex_); }
    void unlock() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

// Starts a detached thread that takes none of the app's signals.
bool start_thread(void* (*run)(void*), void* argument);

// Has every later child that this process forks call that first. Windows has no fork.
void run_in_forked_children(void (*action)());

// Windows kills them wherever they are, before it lets an ending process's libraries clean up.
bool other_threads_are_killed();

// Whether the system resets a GPU that has finished nothing for that long.
bool may_end_in_reset(Nanoseconds stall);

int process_id();
void set_variable(const char* name, const char* value);

// Each gives null if there is none. A library stays loaded.
void* open_library(const char* file);
void* find_function(void* library, const char* name);

// Returns the value that was replaced.
template <class T, class Change>
T update(std::atomic<T>& value, Change change) {
    T old = value;
    while (!value.compare_exchange_weak(old, change(old))) {
    }
    return old;
}

// Another process may write any byte into shared memory, which a bool must not hold.
class SharedFlag {
public:
    SharedFlag& operator=(bool is_set) {
        byte_ = is_set ? 1 : 0;
        return *this;
    }

    operator bool() const { return byte_ != 0; }

private:
    std::atomic<std::uint8_t> byte_;
};

}  // namespace divvy::gate
