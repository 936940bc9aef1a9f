#include "gate/opencl/streams.h"

#include <array>
#include <cstring>

#include "gate/opencl/app_call.h"
#include "gate/opencl/queue_table.h"
#include "gate/opencl/user_events.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

bool must_spare_queues() {
    return quirks().spins_for_second_thread && is_gates_thread();
}

bool flush_with_others(const Stream& stream) {
    if (!flush_queue(static_cast<cl_command_queue>(stream.handle))) return false;
    flush_queues_with_events();
    return true;
}

class OpenClStreams final : public StreamApi {
public:
    // OpenCL 1.1's marker is the only one that every driver has.
    Marker mark(const Stream& stream, const Tail& tail) const override {
        auto* const queue = static_cast<cl_command_queue>(stream.handle);
        if (must_spare_queues() && !tail.is_overdue) return marker_from_app(stream, tail);
        const GateCall call{queue};
        if (!call) return {};
        const InDriver inside;
        cl_event event = nullptr;
        cl_int status = CL_SUCCESS;
        with_queue(queue, [&] { status = next().clEnqueueMarker(queue, &event); });
        // A sleeping wait may come to depend on this marker, and has made its own flush already.
        if (must_spare_queues()) flush_queue(queue);
        return status == CL_SUCCESS ? Marker{event} : Marker{.state = state_of(status)};
    }

    bool flush(const Stream& stream) const override {
        const InDriver inside;
        return flush_with_others(stream);
    }

    bool defers_flushes() const override { return must_spare_queues(); }

    void flush_others() const override {
        const InDriver inside;
        flush_queues_with_events();
    }

    // A flush that was deferred is made after all if the driver is seen to hold the work back.
    WorkState poll(const Stream& stream, void* event) const override {
        const InDriver inside;
        const cl_int status = status_of(static_cast<cl_event>(event));
        if (status == CL_QUEUED && must_spare_queues()) flush_with_others(stream);
        const bool may_be_held = status == CL_SUBMITTED && quirks().ends_events_late;
        return may_be_held && has_open_user_events() ? wait(event) : state_of(status);
    }

    void release(const Stream& /*stream*/, void* event) const override {
        const InDriver inside;
        next().clReleaseEvent(static_cast<cl_event>(event));
    }

    bool computes_in_waits() const override { return quirks().computes_in_waits; }

    WorkState wait(void* event) const override {
        const InDriver inside;
        auto* const awaited = static_cast<cl_event>(event);
        next().clWaitForEvents(1, &awaited);
        return state_of(status_of(awaited));
    }

private:
    // An event that has commands behind it shows only that the work has not ended.
    Marker marker_from_app(const Stream& stream, const Tail& tail) const {
        if (stream.is_out_of_order) return {};
        cl_event event = kept_event_of(static_cast<cl_command_queue>(stream.handle));
        if (event == nullptr || event == tail.app_event) return {event};
        const bool is_running = poll(stream, event) == WorkState::pending;
        release(stream, event);
        return {.is_running = is_running};
    }
};

Quirks find_quirks() {
    const Assignment& assignment = layer().assignment;
    std::array<char, 512> name{};
    cl_device_type type = 0;
    next().clGetPlatformInfo(assignment.platform, CL_PLATFORM_NAME, name.size() - 1, name.data(),
                             nullptr);
    next().clGetDeviceInfo(assignment.whole, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    const bool is_rusticl = std::strcmp(name.data(), "rusticl") == 0;
    return {.computes_in_waits =
                (type & CL_DEVICE_TYPE_CPU) != 0 && std::strstr(name.data(), "Intel") != nullptr,
            .waits_skip_flushed_work = is_rusticl,
            .ends_events_late = is_rusticl,
            .is_thread_unsafe = std::strcmp(name.data(), "Clover") == 0,
            .spins_for_second_thread = std::strcmp(name.data(), "NVIDIA CUDA") == 0};
}

}  // namespace

Stream stream_of(cl_command_queue queue, bool is_out_of_order) {
    static constexpr OpenClStreams api;
    return {.api = &api, .id = queue, .handle = queue, .is_out_of_order = is_out_of_order};
}

Pacer* opencl_pacer() {
    return layer().assignment.whole == nullptr ? nullptr : Pacer::of_this_process();
}

// After a reset or a bad address, drivers answer with one of the three errors named here.
WorkState state_of(cl_int status) {
    constexpr cl_int nvidia_unknown_error = -9999;
    if (status >= CL_SUCCESS) return status == CL_SUCCESS ? WorkState::done : WorkState::pending;
    const bool is_loss = status == CL_DEVICE_NOT_AVAILABLE || status == CL_OUT_OF_RESOURCES ||
                         status == nvidia_unknown_error;
    return is_loss && !has_app_failed_an_event() ? WorkState::lost : WorkState::failed;
}

cl_int status_of(cl_event event) {
    cl_int status = CL_COMPLETE;
    const cl_int error = next().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                               sizeof status, &status, nullptr);
    return error == CL_SUCCESS ? status : error;
}

const Quirks& quirks() {
    static constinit Quirks only;
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { only = find_quirks(); });
    return only;
}

}  // namespace divvy::gate
