// What the pacer knows of a GPU API: streams of launches, and events that tell when they have
// ended.
#pragma once

#include <bit>

#include "gate/system.h"

namespace divvy::gate {

// One kernel or one way of copying, at about one size. It is never 0.
using Kind = std::uint64_t;

// `variant` tells apart launches of one kernel whose arguments differ in magnitude.
inline Kind kind_of(const void* kernel, std::uint64_t size, std::uint64_t variant = 0) {
    return (reinterpret_cast<std::uintptr_t>(kernel) * 128 + variant * 0x9E3779B97F4A7C00) +
           std::bit_width(size) + 1;
}

enum class WorkState {
    pending,
    done,
    failed,
    lost,  // with the device
};

class StreamApi;

// An OpenCL command queue or a CUDA stream.
struct Stream {
    const StreamApi* api = nullptr;
    const void* id = nullptr;  // differs from the handle where that means "this thread's stream"
    void* handle = nullptr;
    void* context = nullptr;
    bool is_out_of_order = false;
};

// An event behind all the work in a stream. Without an event, the state is the driver's error, or
// `pending` if this thread may not touch the stream now.
struct Marker {
    void* event = nullptr;
    WorkState state = WorkState::pending;
    bool is_running = false;  // there is no event, but some of the work is seen not to have ended
};

// The last of a stream's work, for a driver on which some threads' markers are costly.
struct Tail {
    const void* app_event = nullptr;  // of its last command, if the app asked for one
    bool is_overdue = false;          // the app still waits for it long after it should have ended
};

// The pacer makes these calls from any thread, and never with its lock held.
class StreamApi {
public:
    virtual Marker mark(const Stream& stream, const Tail& tail) const = 0;
    // Gives false if this thread may not touch the stream now.
    virtual bool flush(const Stream& stream) const = 0;
    // Whether this thread's flushes cost so much that they are left to the app's threads.
    virtual bool defers_flushes() const { return false; }
    // Flushes streams with commands that the pacer does not follow, and others may wait for.
    virtual void flush_others() const {}
    virtual WorkState poll(const Stream& stream, void* event) const = 0;
    virtual void release(const Stream& stream, void* event) const = 0;
    // On a driver that computes on the waiting thread, sleeping would slow the work.
    virtual bool computes_in_waits() const { return false; }
    virtual WorkState wait(void* /*event*/) const { return WorkState::pending; }

protected:
    ~StreamApi() = default;
};

// Some of a process's streams.
struct Scope {
    const void* stream = nullptr;
    const void* context = nullptr;
    bool is_everything = false;

    bool is_empty() const { return stream == nullptr && context == nullptr && !is_everything; }
    bool holds(const Stream& other) const {
        return is_everything || (stream != nullptr && other.id == stream) ||
               (context != nullptr && other.context == context);
    }
};

inline constexpr Scope every_stream{.is_everything = true};

// How the calling thread stands to the app's event callbacks. Drivers run those on the threads
// that drive the work, some of them with the event locked.
enum class Callbacks { none, pending, inside };

struct Launch {
    Stream stream;
    Kind kind = 0;
    bool blocks = false;  // the call returns only when the stream's work has ended
    // A marker would also wait for commands that only the app can release.
    bool needs_own_event = false;
    Callbacks callbacks = Callbacks::none;
};

// What came of the driver's call for a launch.
struct Queued {
    bool is_queued = false;
    void* own_event = nullptr;        // passes to the pacer
    const void* app_event = nullptr;  // only ever compared
    bool tells_of_loss = false;       // if there was work in flight, that was lost with the device
};

// A launch that was queued earlier, and has waited for the app until now.
struct Released {
    Stream stream;
    Kind kind = 0;
    void* event = nullptr;  // set to null if the pacer keeps it
    bool ends_stream = false;
};

}  // namespace divvy::gate
