// Passes large copies through the pacer, in pieces where the app cannot tell.
#include "gate/copies.h"

#include <tuple>

#include "gate/opencl/commands.h"

namespace divvy::gate {
namespace {

// `enqueue` takes an offset, a size and the place for an event. A copy for which the app wants an
// event stays whole, so that its profiling times are those of the whole.
template <class Enqueue>
cl_int copy(cl_command_queue queue, const void* way, std::size_t size, cl_event* event,
            Enqueue enqueue) {
    if (size < large_copy) return enqueue(0, size, event);
    const auto piece = [&](std::size_t offset, std::size_t length) {
        return launch(queue, kind_of(way, length), event,
                      [&](cl_event* out) { return enqueue(offset, length, out); });
    };
    return event != nullptr ? piece(0, size) : copy_in_pieces(size, piece);
}

template <auto Entry, class Byte, class Memory>
cl_int host_copy(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t start, size_t size,
                 Memory* host, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    return run_blocking(queue, blocks, [&] {
        return copy(queue, &(next().*Entry), size, event,
                    [&](size_t offset, size_t length, cl_event* out) {
                        return (next().*Entry)(queue, buffer, blocks, start + offset, length,
                                               static_cast<Byte*>(host) + offset, wait_count,
                                               wait_list, out);
                    });
    });
}

cl_int device_copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_start,
                   size_t to_start, size_t size, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
    return copy(queue, &next().clEnqueueCopyBuffer, size, event,
                [&](size_t offset, size_t length, cl_event* out) {
                    return next().clEnqueueCopyBuffer(queue, from, to, from_start + offset,
                                                      to_start + offset, length, wait_count,
                                                      wait_list, out);
                });
}

// A copy of a region, which is the argument at `Region` after the queue. The event comes last.
template <auto Entry, std::size_t Region, class... Arguments>
cl_int region_copy(cl_command_queue queue, Arguments... arguments) {
    std::tuple all{arguments...};
    const size_t* const region = std::get<Region>(all);
    cl_event*& event = std::get<sizeof...(Arguments) - 1>(all);
    const auto enqueue = [&](cl_event* out) {
        event = out;
        return std::apply([&](auto... each) { return (next().*Entry)(queue, each...); }, all);
    };
    const std::size_t size = region == nullptr ? 0 : region[0] * region[1] * region[2];
    return size < large_copy ? enqueue(event)
                             : launch(queue, kind_of(&(next().*Entry), size), event, enqueue);
}

}  // namespace

void hook_copies(cl_icd_dispatch& hooks) {
    using Table = cl_icd_dispatch;
    hooks.clEnqueueReadBuffer = host_copy<&Table::clEnqueueReadBuffer, char>;
    hooks.clEnqueueWriteBuffer = host_copy<&Table::clEnqueueWriteBuffer, const char>;
    hooks.clEnqueueCopyBuffer = device_copy;
    hooks.clEnqueueReadBufferRect = region_copy<&Table::clEnqueueReadBufferRect, 4>;
    hooks.clEnqueueWriteBufferRect = region_copy<&Table::clEnqueueWriteBufferRect, 4>;
    hooks.clEnqueueCopyBufferRect = region_copy<&Table::clEnqueueCopyBufferRect, 4>;
    hooks.clEnqueueReadImage = region_copy<&Table::clEnqueueReadImage, 3>;
    hooks.clEnqueueWriteImage = region_copy<&Table::clEnqueueWriteImage, 3>;
}

}  // namespace divvy::gate
