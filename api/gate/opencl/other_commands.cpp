// Passes fills, copies of regions, maps and markers through the gate. Those that take no device
// time may still wait for a user event, or be what the app waits for.
#include <tuple>

#include "gate/copies.h"
#include "gate/opencl/commands.h"

namespace divvy::gate {
namespace {

// Where a call has its arguments, counted after the queue.
struct Shape {
    static constexpr int absent = -1;

    int size = absent;    // in bytes, or a region
    int blocks = absent;  // only calls that reach the host have this
    int unit = 1;         // the bytes in one element of a region, about
};

std::size_t bytes_in(std::size_t size) {
    return size;
}
std::size_t bytes_in(const std::size_t* region) {
    return region == nullptr ? 0 : region[0] * region[1] * region[2];
}

// The wait list and the event are the arguments from `Waits` on.
template <auto Entry, Shape Of, std::size_t Waits, class... Arguments>
Command describe(cl_command_queue queue, const std::tuple<Arguments...>& arguments) {
    Command command{queue, std::get<Waits>(arguments), std::get<Waits + 1>(arguments),
                    std::get<Waits + 2>(arguments)};
    if constexpr (Of.blocks != Shape::absent) {
        command.blocks = std::get<Of.blocks>(arguments) != CL_FALSE;
    }
    if constexpr (Of.size != Shape::absent) {
        const std::size_t size = bytes_in(std::get<Of.size>(arguments)) * Of.unit;
        if (Of.blocks == Shape::absent || size >= least_paced_copy)
            command.kind = kind_of(&(next().*Entry), size);
    }
    return command;
}

template <auto Entry, Shape Of, class... Arguments>
cl_int plain_command(cl_command_queue queue, Arguments... given) {
    constexpr std::size_t waits = sizeof...(Arguments) - 3;
    std::tuple arguments{given...};
    return submit(describe<Entry, Of, waits>(queue, arguments), [&](cl_event* out) {
        std::get<waits + 2>(arguments) = out;
        return std::apply([&](auto... each) { return (next().*Entry)(queue, each...); }, arguments);
    });
}

// A map gives its status through one more argument.
template <auto Entry, Shape Of, class... Arguments>
void* map_command(cl_command_queue queue, Arguments... given) {
    constexpr std::size_t waits = sizeof...(Arguments) - 4;
    std::tuple arguments{given...};
    cl_int* const status_out = std::get<waits + 3>(arguments);
    void* mapped = nullptr;
    const cl_int status = submit(describe<Entry, Of, waits>(queue, arguments), [&](cl_event* out) {
        cl_int own = CL_SUCCESS;
        std::get<waits + 2>(arguments) = out;
        std::get<waits + 3>(arguments) = &own;
        mapped =
            std::apply([&](auto... each) { return (next().*Entry)(queue, each...); }, arguments);
        return own;
    });
    if (status_out != nullptr) *status_out = status;
    return mapped;
}

template <auto Entry, bool IsBarrier>
cl_int listed_marker(cl_command_queue queue, cl_uint count, const cl_event* events,
                     cl_event* event) {
    const Ordering ordering{.follows_all = count == 0, .precedes_all = IsBarrier};
    return submit({queue, count, events, event, 0, false, ordering},
                  [&](cl_event* out) { return (next().*Entry)(queue, count, events, out); });
}

cl_int old_marker(cl_command_queue queue, cl_event* event) {
    return submit({.queue = queue, .event = event, .ordering = {.follows_all = true}},
                  [&](cl_event* out) { return next().clEnqueueMarker(queue, out); });
}

cl_int old_barrier(cl_command_queue queue) {
    return submit({.queue = queue, .ordering = {.follows_all = true, .precedes_all = true}},
                  [&](cl_event*) { return next().clEnqueueBarrier(queue); });
}

cl_int old_listed_barrier(cl_command_queue queue, cl_uint count, const cl_event* events) {
    return submit({queue, count, events, nullptr, 0, false, {.precedes_all = true}},
                  [&](cl_event*) { return next().clEnqueueWaitForEvents(queue, count, events); });
}

}  // namespace

void hook_other_commands(cl_icd_dispatch& hooks) {
    constexpr int pixel = 4;
#define PASS(way, name, ...) hooks.name = way<&cl_icd_dispatch::name, Shape{__VA_ARGS__}>
    PASS(plain_command, clEnqueueFillBuffer, .size = 4);
    PASS(plain_command, clEnqueueFillImage, .size = 3, .unit = pixel);
    PASS(plain_command, clEnqueueSVMMemFill, .size = 3);
    PASS(plain_command, clEnqueueReadBufferRect, .size = 4, .blocks = 1);
    PASS(plain_command, clEnqueueWriteBufferRect, .size = 4, .blocks = 1);
    PASS(plain_command, clEnqueueCopyBufferRect, .size = 4);
    PASS(plain_command, clEnqueueReadImage, .size = 3, .blocks = 1, .unit = pixel);
    PASS(plain_command, clEnqueueWriteImage, .size = 3, .blocks = 1, .unit = pixel);
    PASS(plain_command, clEnqueueCopyImage, .size = 4, .unit = pixel);
    PASS(plain_command, clEnqueueCopyImageToBuffer, .size = 3, .unit = pixel);
    PASS(plain_command, clEnqueueCopyBufferToImage, .size = 4, .unit = pixel);
    PASS(plain_command, clEnqueueSVMMemcpy, .size = 3, .blocks = 0);
    PASS(map_command, clEnqueueMapBuffer, .size = 4, .blocks = 1);
    PASS(map_command, clEnqueueMapImage, .size = 4, .blocks = 1, .unit = pixel);
    PASS(plain_command, clEnqueueSVMMap, .size = 3, .blocks = 0);
    PASS(plain_command, clEnqueueUnmapMemObject, .size = Shape::absent);
    PASS(plain_command, clEnqueueSVMUnmap, .size = Shape::absent);
    PASS(plain_command, clEnqueueSVMFree, .size = Shape::absent);
    // The number of objects stands for a migration's size.
    PASS(plain_command, clEnqueueMigrateMemObjects, .size = 0);
    PASS(plain_command, clEnqueueSVMMigrateMem, .size = 0);
    PASS(plain_command, clEnqueueNativeKernel, .size = Shape::absent);
#undef PASS
    hooks.clEnqueueMarkerWithWaitList =
        listed_marker<&cl_icd_dispatch::clEnqueueMarkerWithWaitList, false>;
    hooks.clEnqueueBarrierWithWaitList =
        listed_marker<&cl_icd_dispatch::clEnqueueBarrierWithWaitList, true>;
    hooks.clEnqueueMarker = old_marker;
    hooks.clEnqueueBarrier = old_barrier;
    hooks.clEnqueueWaitForEvents = old_listed_barrier;
}

}  // namespace divvy::gate
