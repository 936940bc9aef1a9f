// Passes copies of buffers through the pacer. Under a limit, large ones go in pieces where the app
// cannot tell.
#include "gate/copies.h"

#include "gate/opencl/commands.h"
#include "gate/opencl/streams.h"

namespace divvy::gate {
namespace {

template <class T>
T memory_info(cl_mem memory, cl_mem_info name) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers
    if (memory != nullptr) next().clGetMemObjectInfo(memory, name, sizeof(T), &value, nullptr);
    return value;
}

bool holds(cl_mem buffer, std::size_t start, std::size_t size) {
    return lies_within(start, size, memory_info<std::size_t>(buffer, CL_MEM_SIZE));
}

cl_mem whole_buffer(cl_mem buffer) {
    auto* const parent = memory_info<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    return parent != nullptr ? parent : buffer;
}

// `enqueue` takes an offset, a size and the place for an event. A copy stays whole if the driver
// might refuse it, so that it writes nothing first, or if the app wants its event and its times.
template <class Copy>
cl_int copy(Command command, const void* way, std::size_t size, FunctionRef<bool()> is_valid,
            Copy enqueue) {
    const auto piece = [&](std::size_t offset, std::size_t length) {
        if (way != nullptr) command.kind = kind_of(way, length);
        return submit(command, [&](cl_event* out) { return enqueue(offset, length, out); });
    };
    if (size <= largest_piece || command.event != nullptr) return piece(0, size);
    const Pacer* const pacer = opencl_pacer();
    const bool is_cut = pacer != nullptr && pacer->is_limited() && is_valid();
    return is_cut ? copy_in_pieces(size, piece) : piece(0, size);
}

template <auto Entry, class Byte, class Memory>
cl_int host_copy(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t start, size_t size,
                 Memory* host, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    return copy(
        {queue, wait_count, wait_list, event, 0, blocks != CL_FALSE},
        size < least_paced_copy ? nullptr : &(next().*Entry), size,
        [&] { return host != nullptr && holds(buffer, start, size); },
        [&](size_t offset, size_t length, cl_event* out) {
            return (next().*Entry)(queue, buffer, blocks, start + offset, length,
                                   static_cast<Byte*>(host) + offset, wait_count, wait_list, out);
        });
}

cl_int device_copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_start,
                   size_t to_start, size_t size, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
    return copy(
        {queue, wait_count, wait_list, event}, &next().clEnqueueCopyBuffer, size,
        [&] {
            return holds(from, from_start, size) && holds(to, to_start, size) &&
                   whole_buffer(from) != whole_buffer(to);
        },
        [&](size_t offset, size_t length, cl_event* out) {
            return next().clEnqueueCopyBuffer(queue, from, to, from_start + offset,
                                              to_start + offset, length, wait_count, wait_list,
                                              out);
        });
}

}  // namespace

void hook_copies(cl_icd_dispatch& hooks) {
    hooks.clEnqueueReadBuffer = host_copy<&cl_icd_dispatch::clEnqueueReadBuffer, char>;
    hooks.clEnqueueWriteBuffer = host_copy<&cl_icd_dispatch::clEnqueueWriteBuffer, const char>;
    hooks.clEnqueueCopyBuffer = device_copy;
}

}  // namespace divvy::gate
