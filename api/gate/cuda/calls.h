// What the gate does with each kind of driver call. Each handler gets the real function, then the
// stream that a null handle means in this variant of it, then the app's arguments.
#pragma once

#include <tuple>

#include "gate/copies.h"
#include "gate/cuda/hook.h"

namespace divvy::gate::cuda::calls {

inline Handle or_default(Handle stream, Handle default_stream) {
    return stream == nullptr ? default_stream : stream;
}

inline constexpr auto kernel = [](auto real, Handle default_stream, Handle function, unsigned x,
                                  unsigned y, unsigned z, auto... rest) {
    return launch(or_default(std::get<4>(std::tuple{rest...}), default_stream),
                  kind_of(function, std::uint64_t{x} * y * z),
                  [&] { return real(function, x, y, z, rest...); });
};

inline constexpr auto configured_kernel = [](auto real, Handle default_stream,
                                             const LaunchConfig* config, Handle function,
                                             auto... rest) {
    if (config == nullptr) return real(config, function, rest...);
    const std::uint64_t blocks = std::uint64_t{config->grid[0]} * config->grid[1] * config->grid[2];
    return launch(or_default(config->stream, default_stream), kind_of(function, blocks),
                  [&] { return real(config, function, rest...); });
};

// Graphs, copies of regions and the oldest launch calls, whose size is not at hand. The stream
// comes last, if at all.
inline constexpr auto whole = [](auto real, Handle default_stream, auto what, auto... rest) {
    Handle stream = nullptr;
    if constexpr ((std::is_same_v<decltype(rest), Handle> || ...)) {
        stream = std::get<Handle>(std::tuple{rest...});
    }
    // A description of a copy is a variable of the app's, so its address says nothing.
    const void* const kind =
        std::is_same_v<decltype(what), Handle> ? what : reinterpret_cast<const void*>(real);
    return launch(or_default(stream, default_stream), kind_of(kind, 1),
                  [&] { return real(what, rest...); });
};

// A host's pointer is passed as a device's address is, so one handler serves every direction.
inline constexpr auto async_copy = [](auto real, Handle default_stream, Address to, Address from,
                                      std::size_t size, auto... stream) {
    if (size < large_copy) return real(to, from, size, stream...);
    return copy_in_pieces(size, [&](std::size_t offset, std::size_t length) {
        return launch(or_default(Handle{stream...}, default_stream),
                      kind_of(reinterpret_cast<const void*>(real), length),
                      [&] { return real(to + offset, from + offset, length, stream...); });
    });
};

inline constexpr auto blocking_copy = [](auto real, Handle default_stream, auto... arguments) {
    return wait_for_stream(default_stream,
                           [&] { return async_copy(real, default_stream, arguments...); });
};

inline constexpr auto stream_wait = [](auto real, Handle default_stream, Handle stream) {
    return wait_for_stream(or_default(stream, default_stream), [&] { return real(stream); });
};

inline constexpr auto event_wait = [](auto real, Handle /*default_stream*/, Handle event) {
    return wait_for_event(event, [&] { return real(event); });
};

inline constexpr auto context_wait = [](auto real, Handle /*default_stream*/, auto... context) {
    return wait_for_context(Handle{context...}, [&] { return real(context...); });
};

inline constexpr auto event_record = [](auto real, Handle /*default_stream*/, Handle event,
                                        auto... rest) {
    note_event_record(event);
    return real(event, rest...);
};

inline constexpr auto elapsed_time = [](auto real, Handle /*default_stream*/, float* milliseconds,
                                        Handle start, Handle end) {
    const Status status = real(milliseconds, start, end);
    if (status == success) *milliseconds = without_gate_waits(*milliseconds, start, end);
    return status;
};

inline constexpr auto init = [](auto real, Handle /*default_stream*/, unsigned flags) {
    return initialise([&] { return real(flags); });
};

inline constexpr auto context_choice = [](auto real, Handle /*default_stream*/, Handle context) {
    return real(confined(context));
};

inline constexpr auto context_end = [](auto real, Handle /*default_stream*/, auto which) {
    return end_context([&] { return real(which); });
};

}  // namespace divvy::gate::cuda::calls
