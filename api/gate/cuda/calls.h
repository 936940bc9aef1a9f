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

// Host pointers and device addresses are passed alike, so one function serves every direction.
template <class Real, class... Stream>
Status linear_copy(Real real, Handle default_stream, bool blocks, Address to, Address from,
                   std::size_t size, Stream... stream) {
    const auto piece = [&](std::size_t offset, std::size_t length) {
        return launch(
            or_default(Handle{stream...}, default_stream),
            kind_of(reinterpret_cast<const void*>(real), length),
            [&] { return real(to + offset, from + offset, length, stream...); }, blocks);
    };
    return may_cut_copy(to, from, size) ? copy_in_pieces(size, piece) : piece(0, size);
}

inline constexpr auto device_copy = [](auto real, Handle default_stream, auto... arguments) {
    return linear_copy(real, default_stream, false, arguments...);
};

// Only a download is sure to wait for the stream. Other copies may return at once, even when they
// are given no stream.
inline constexpr auto host_copy = [](auto real, Handle default_stream, Address to, Address from,
                                     std::size_t size, auto... stream) {
    if (size < least_paced_copy) return real(to, from, size, stream...);
    return linear_copy(real, default_stream, false, to, from, size, stream...);
};

inline constexpr auto download = [](auto real, Handle default_stream, Address to, Address from,
                                    std::size_t size) {
    if (size == 0) return real(to, from, size);
    if (size < least_paced_copy)
        return wait_for_stream(default_stream, [&] { return real(to, from, size); });
    sleep_through_stream(default_stream);
    return linear_copy(real, default_stream, true, to, from, size);
};

// Between contexts, or with a one-dimensional array. The size comes last, but for a stream.
inline constexpr auto other_copy = [](auto real, Handle default_stream, auto... arguments) {
    std::uint64_t size = 0;
    Handle stream = nullptr;
    const auto read = [&](auto argument) {
        if constexpr (std::is_same_v<decltype(argument), Handle>) {
            stream = argument;
        } else {
            size = argument;
            stream = nullptr;
        }
    };
    (read(arguments), ...);
    return launch(or_default(stream, default_stream),
                  kind_of(reinterpret_cast<const void*>(real), size),
                  [&] { return real(arguments...); });
};

// The size is the product of the arguments of that type, but for a pitch, which comes second.
inline constexpr auto fill = [](auto real, Handle default_stream, Address to, auto second,
                                auto... rest) {
    std::uint64_t size = 1;
    Handle stream = nullptr;
    const auto read = [&](auto argument) {
        if constexpr (std::is_same_v<decltype(argument), std::size_t>) size *= argument;
        if constexpr (std::is_same_v<decltype(argument), Handle>) stream = argument;
    };
    (read(rest), ...);
    return launch(or_default(stream, default_stream),
                  kind_of(reinterpret_cast<const void*>(real), size),
                  [&] { return real(to, second, rest...); });
};

inline constexpr auto batched_copy = [](auto real, Handle default_stream, void** to, void** from,
                                        std::size_t* sizes, std::size_t count, auto... rest) {
    std::uint64_t size = 0;
    for (std::size_t i = 0; sizes != nullptr && i < count; ++i) size += sizes[i];
    return launch(or_default(std::get<sizeof...(rest) - 1>(std::tuple{rest...}), default_stream),
                  kind_of(reinterpret_cast<const void*>(real), size),
                  [&] { return real(to, from, sizes, count, rest...); });
};

inline constexpr auto batched_regions = [](auto real, Handle default_stream, std::size_t count,
                                           auto... rest) {
    return launch(or_default(std::get<sizeof...(rest) - 1>(std::tuple{rest...}), default_stream),
                  kind_of(reinterpret_cast<const void*>(real), count),
                  [&] { return real(count, rest...); });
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

inline constexpr auto event_record = [](auto real, Handle default_stream, Handle event,
                                        Handle stream, auto... flags) {
    return record_event(event, or_default(stream, default_stream),
                        [&] { return real(event, stream, flags...); });
};

inline constexpr auto capture_start = [](auto real, Handle /*default_stream*/, auto... arguments) {
    return begin_capture([&] { return real(arguments...); });
};

inline constexpr auto capture_end = [](auto real, Handle default_stream, Handle stream,
                                       Handle* graph) {
    return end_capture(or_default(stream, default_stream), [&] { return real(stream, graph); });
};

inline constexpr auto stream_end = [](auto real, Handle /*default_stream*/, Handle stream) {
    return end_stream(stream, [&] { return real(stream); });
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
