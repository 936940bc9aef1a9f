// The OpenCL test driver's commands and events. Data moves when its command is queued.
#include <span>

#include "opencl_objects.h"
#include "simulated_gpu.h"

void _cl_command_queue::count_call() const {
    if (std::this_thread::get_id() != maker) ++simulated::counts().foreign_calls;
}

namespace test_opencl {
namespace {

using simulated::Fate;
using simulated::Work;

// The last three arguments of every call that queues a command.
struct Links {
    cl_uint count;
    const cl_event* waits;
    cl_event* event;
};

cl_int status_of_wait(Fate fate) {
    if (fate == Fate::faulted) return CL_INVALID_COMMAND_QUEUE;
    if (fate == Fate::cancelled) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return fate == Fate::lost ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

// As NVIDIA's is said to, it never tells that a command is running. Only a wait shows a fault.
cl_int status_of_event(cl_event event) {
    const simulated::Command& command = *event->command;
    if (simulated::is_over(command))
        return command.fate == Fate::faulted ? CL_COMPLETE : status_of_wait(command.fate);
    const bool is_held =
        command.stage == simulated::Command::Stage::held && event->queue != nullptr;
    return is_held && !simulated::quirks().calls_it_submitted ? CL_QUEUED : CL_SUBMITTED;
}

cl_int enqueue(cl_command_queue queue, cl_command_type type, Work work, const Links& links,
               cl_bool blocks = CL_FALSE) {
    queue->count_call();
    if (queue->references <= 0) return CL_INVALID_COMMAND_QUEUE;
    if ((links.count == 0) != (links.waits == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_event each : std::span{links.waits, links.count}) work.after.push_back(each->command);
    work.has_event = links.event != nullptr;
    const simulated::CommandPtr command = simulated::enqueue(queue->commands, std::move(work));
    if (links.event != nullptr)
        *links.event = new _cl_event{{}, queue->context, queue, type, command};
    return blocks == CL_FALSE ? CL_SUCCESS : status_of_wait(simulated::wait_for(*command));
}

double part_of_units() {
    int first = 0;
    int last = 0;
    const std::string cards = simulated::setting("TEST_GPUS");
    const bool is_masked =
        (cards == "r" || cards == "E") &&
        std::sscanf(simulated::setting("HSA_CU_MASK").c_str(), "0:%d-%d", &first, &last) == 2;
    return is_masked ? (last - first + 1.0) / units_of(cards[0]) : 1;
}

// A kernel that is given 0 iterations reads their number from its buffer, after its items' words.
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint, const size_t*, const size_t* items,
              const size_t*, cl_uint count, const cl_event* waits, cl_event* event) {
    static const double part = part_of_units();
    int iterations = kernel->iterations;
    if (iterations == 0)
        std::memcpy(&iterations, &kernel->buffer->bytes.at(*items * sizeof(int)), sizeof(int));
    return enqueue(queue, CL_COMMAND_NDRANGE_KERNEL,
                   {std::int64_t{iterations} * kernel->slowness, part}, {count, waits, event});
}

bool fits(cl_mem buffer, size_t offset, size_t size) {
    return size > 0 && offset <= buffer->bytes.size() && size <= buffer->bytes.size() - offset;
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                    size_t size, const void* host, cl_uint count, const cl_event* waits,
                    cl_event* event) {
    if (!fits(buffer, offset, size)) return CL_INVALID_VALUE;
    const cl_int status = enqueue(queue, CL_COMMAND_WRITE_BUFFER, simulated::copy(size),
                                  {count, waits, event}, blocks);
    std::memcpy(&buffer->bytes[offset], host, size);
    return status;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                   size_t size, void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    if (!fits(buffer, offset, size)) return CL_INVALID_VALUE;
    std::memcpy(host, &buffer->bytes[offset], size);
    return enqueue(queue, CL_COMMAND_READ_BUFFER, simulated::copy(size), {count, waits, event},
                   blocks);
}

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t source, size_t target,
                   size_t size, cl_uint count, const cl_event* waits, cl_event* event) {
    if (!fits(from, source, size) || !fits(to, target, size)) return CL_INVALID_VALUE;
    if (from == to && source < target + size && target < source + size) return CL_MEM_COPY_OVERLAP;
    const cl_int status =
        enqueue(queue, CL_COMMAND_COPY_BUFFER, simulated::copy(size), {count, waits, event});
    std::memcpy(&to->bytes[target], &from->bytes[source], size);
    return status;
}

cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t width,
                   size_t offset, size_t size, cl_uint count, const cl_event* waits,
                   cl_event* event) {
    if (!fits(buffer, offset, size)) return CL_INVALID_VALUE;
    const cl_int status = enqueue(queue, CL_COMMAND_FILL_BUFFER, simulated::copy(size, "fill"),
                                  {count, waits, event});
    simulated::fill(&buffer->bytes[offset], pattern, width, size);
    return status;
}

cl_int mark(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
    ++simulated::counts().markers;
    return enqueue(queue, CL_COMMAND_MARKER, {}, {count, waits, event});
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
    if (count == 0 || events == nullptr) return CL_INVALID_VALUE;
    cl_int status = CL_SUCCESS;
    for (cl_event each : std::span{events, count})
        status = std::min(status, status_of_wait(simulated::wait_for(*each->command)));
    return status;
}

cl_int event_info(cl_event event, cl_uint name, size_t room, void* out, size_t* size) {
    const Reply reply{room, out, size};
    switch (name) {
        case CL_EVENT_COMMAND_QUEUE: return reply.handle(event->queue);
        case CL_EVENT_CONTEXT: return reply.handle(event->context);
        case CL_EVENT_COMMAND_TYPE: return reply.value(event->type);
        case CL_EVENT_REFERENCE_COUNT: return reply.value(event->references.load());
        case CL_EVENT_COMMAND_EXECUTION_STATUS:
            ++simulated::counts().queries;
            return reply.value(status_of_event(event));
        default: return CL_INVALID_VALUE;
    }
}

cl_int profiling_info(cl_event event, cl_uint name, size_t room, void* out, size_t* size) {
    const bool is_profiled =
        event->queue != nullptr && (event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0;
    if (!is_profiled || !simulated::is_over(*event->command))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    const simulated::Span& span = event->command->span;
    return Reply{room, out, size}.value(name < CL_PROFILING_COMMAND_END ? span.start : span.end);
}

cl_int release_event(cl_event event) {
    if (--event->references == 0) delete event;
    return CL_SUCCESS;
}

cl_int set_callback(cl_event event, cl_int when, void (*callback)(cl_event, cl_int, void*),
                    void* data) {
    ++event->references;
    simulated::call_after(event->command, [=] {
        const Fate fate = event->command->fate;
        callback(event, fate == Fate::lost || fate == Fate::cancelled ? status_of_wait(fate) : when,
                 data);
        release_event(event);
    });
    return CL_SUCCESS;
}

void add_events(cl_icd_dispatch& cl) {
    cl.clWaitForEvents = wait_for_events;
    cl.clGetEventInfo = event_info;
    cl.clGetEventProfilingInfo = profiling_info;
    cl.clSetEventCallback = set_callback;
    cl.clReleaseEvent = release_event;
    cl.clRetainEvent = [](cl_event event) -> cl_int {
        ++event->references;
        return CL_SUCCESS;
    };
    cl.clCreateUserEvent = [](cl_context context, cl_int* status) {
        ++simulated::counts().events;
        return give(
            new _cl_event{
                {}, context, nullptr, CL_COMMAND_USER, std::make_shared<simulated::Command>()},
            status);
    };
    cl.clSetUserEventStatus = [](cl_event event, cl_int status) -> cl_int {
        if (event->queue != nullptr) return CL_INVALID_EVENT;
        if (status > CL_COMPLETE) return CL_INVALID_VALUE;
        const Fate fate = status == CL_COMPLETE ? Fate::done : Fate::cancelled;
        return simulated::set_user_event(*event->command, fate) ? CL_SUCCESS : CL_INVALID_OPERATION;
    };
}

}  // namespace

void add_commands(cl_icd_dispatch& cl) {
    cl.clEnqueueNDRangeKernel = launch;
    cl.clEnqueueWriteBuffer = write_buffer;
    cl.clEnqueueReadBuffer = read_buffer;
    cl.clEnqueueCopyBuffer = copy_buffer;
    cl.clEnqueueFillBuffer = fill_buffer;
    cl.clEnqueueMarkerWithWaitList = cl.clEnqueueBarrierWithWaitList = mark;
    cl.clEnqueueMarker = [](auto queue, auto event) { return mark(queue, 0, nullptr, event); };
    cl.clEnqueueBarrier = [](auto queue) { return mark(queue, 0, nullptr, nullptr); };
    cl.clEnqueueWaitForEvents = [](auto queue, auto count, auto waits) {
        return mark(queue, count, waits, nullptr);
    };
    cl.clFlush = [](cl_command_queue queue) -> cl_int {
        if (queue->references <= 0) return CL_INVALID_COMMAND_QUEUE;
        queue->count_call();
        simulated::flush(queue->commands);
        return CL_SUCCESS;
    };
    cl.clFinish = [](cl_command_queue queue) {
        const Fate fate = simulated::wait_for(*simulated::last_in(queue->commands));
        return fate == Fate::cancelled ? CL_SUCCESS : status_of_wait(fate);
    };
    add_events(cl);
}

}  // namespace test_opencl
