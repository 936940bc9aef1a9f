// Sleeps through the waits in which some drivers burn a whole core.
#include <algorithm>
#include <span>

#include "gate/opencl/commands.h"

namespace divvy::gate {
namespace {

bool is_over(cl_event event) {
    cl_int status = CL_COMPLETE;
    next().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                          nullptr);
    return status <= CL_COMPLETE;
}

cl_int sleep_through(Pacer& pacer, FunctionRef<bool()> is_done, FunctionRef<cl_int()> wait) {
    cl_int status = CL_SUCCESS;
    pacer.sleep_through(is_done, [&] { status = wait(); });
    if (status != CL_SUCCESS) pacer.note_failed_wait();
    return status;
}

cl_int sleep_through_queue(cl_command_queue queue, FunctionRef<cl_int()> wait) {
    Pacer* const pacer = pacer_for(queue);
    const auto is_done = [&] { return !pacer->has_work_in(queue); };
    return pacer == nullptr ? wait() : sleep_through(*pacer, is_done, wait);
}

cl_int finish(cl_command_queue queue) {
    return sleep_through_queue(queue, [&] { return next().clFinish(queue); });
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
    Pacer* const pacer = layer().assignment.whole == nullptr ? nullptr : Pacer::of_this_process();
    if (pacer == nullptr || events == nullptr) return next().clWaitForEvents(count, events);
    const auto is_done = [&] { return std::ranges::all_of(std::span{events, count}, is_over); };
    return sleep_through(*pacer, is_done, [&] { return next().clWaitForEvents(count, events); });
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                 cl_event* event, cl_int* status) {
    void* mapped = nullptr;
    const cl_int outcome = run_blocking(queue, blocks, [&] {
        cl_int own = CL_SUCCESS;
        mapped = next().clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, wait_count,
                                           wait_list, event, &own);
        return own;
    });
    if (status != nullptr) *status = outcome;
    return mapped;
}

}  // namespace

// In a queue that is out of order, a command need not wait for those before it.
cl_int run_blocking(cl_command_queue queue, cl_bool blocks, FunctionRef<cl_int()> enqueue) {
    if (blocks == CL_FALSE) return enqueue();
    cl_command_queue_properties flags = 0;
    next().clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr);
    if ((flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) return enqueue();
    return sleep_through_queue(queue, enqueue);
}

void hook_waits(cl_icd_dispatch& hooks) {
    hooks.clFinish = finish;
    hooks.clWaitForEvents = wait_for_events;
    hooks.clEnqueueMapBuffer = map_buffer;
}

}  // namespace divvy::gate
