#include "divvy/opencl.h"

#include <boinc_api.h>
#include <boinc_opencl.h>

#include <algorithm>
#include <array>

namespace {

using Extent = std::array<size_t, 3>;

cl_int first_device(cl_device_type type, cl_platform_id* platform, cl_device_id* device) {
    std::array<cl_platform_id, 64> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id each : platforms) {
        if (each == nullptr || clGetDeviceIDs(each, type, 1, device, nullptr) != CL_SUCCESS)
            continue;
        *platform = each;
        return CL_SUCCESS;
    }
    return CL_DEVICE_NOT_FOUND;
}

// So many layers of the last dimension give each compute unit a work-group.
size_t granule_for(cl_command_queue queue, cl_uint last, const size_t* global,
                   const size_t* local) {
    constexpr size_t usual_group = 256;
    cl_device_id device = nullptr;
    cl_uint units = 1;
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
    size_t layer = 1;
    size_t group = local == nullptr ? usual_group : local[last];
    for (cl_uint i = 0; i < last; ++i) {
        layer *= global[i];
        if (local != nullptr) group *= local[i];
    }
    const size_t step = local == nullptr ? 1 : local[last];
    const size_t items_in_step = std::max<size_t>(1, layer * step);
    return step * ((units * group + items_in_step - 1) / items_in_step);
}

// The launches of one range, of which up to two are in flight.
struct CutRange {
    struct Part {
        cl_event event = nullptr;
        size_t end = 0;
    };

    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t* local;
    Extent start{};
    Extent size{};
    size_t queued = 0;
    cl_int status = CL_SUCCESS;

    // No launch for a count of 0, or after a failure.
    Part launch(size_t count) {
        if (count == 0 || status != CL_SUCCESS) return {};
        cl_event event = nullptr;
        size[dimensions - 1] = count;
        status = clEnqueueNDRangeKernel(queue, kernel, dimensions, start.data(), size.data(), local,
                                        0, nullptr, &event);
        if (status != CL_SUCCESS) return {};
        status = clFlush(queue);
        start[dimensions - 1] += count;
        return {event, queued += count};
    }
};

}  // namespace

cl_int divvy_opencl_device(cl_platform_id* platform, cl_device_id* device) {
    if (boinc_is_standalone() != 0) {
        return first_device(CL_DEVICE_TYPE_GPU, platform, device) == CL_SUCCESS
                   ? CL_SUCCESS
                   : first_device(CL_DEVICE_TYPE_ALL, platform, device);
    }
    APP_INIT_DATA task;
    boinc_get_init_data(task);
    if (task.gpu_type[0] == '\0') return first_device(CL_DEVICE_TYPE_CPU, platform, device);
    // Divvy's gate makes this give the slice.
    return boinc_get_opencl_ids(0, nullptr, 0, device, platform);
}

cl_int divvy_opencl_run(DivvySizer* sizer, cl_command_queue queue, cl_kernel kernel,
                        cl_uint dimensions, const size_t* offset, const size_t* global,
                        const size_t* local, DivvyProgress progress, void* data) {
    if (dimensions < 1 || dimensions > Extent{}.size()) return CL_INVALID_WORK_DIMENSION;
    if (global == nullptr) return CL_INVALID_GLOBAL_WORK_SIZE;
    const cl_uint last = dimensions - 1;
    const size_t granule = granule_for(queue, last, global, local);
    const size_t total = global[last];
    CutRange range{queue, kernel, dimensions, local};
    if (offset != nullptr) std::copy_n(offset, dimensions, range.start.begin());
    std::copy_n(global, dimensions, range.size.begin());

    // What is in the queue already is not to count as the first launch's time.
    range.status = clFinish(queue);
    for (CutRange::Part behind;;) {
        const CutRange::Part part =
            behind.event != nullptr
                ? behind
                : range.launch(divvy_next_launch(sizer, total - range.queued, granule));
        if (part.event == nullptr) return range.status;
        behind = range.launch(divvy_launch_behind(sizer, total - range.queued, granule));
        const cl_int outcome = clWaitForEvents(1, &part.event);
        divvy_launch_done(sizer);
        if (range.status == CL_SUCCESS) range.status = outcome;
        if (range.status == CL_SUCCESS && progress != nullptr) {
            const double done = static_cast<double>(part.end) / static_cast<double>(total);
            range.status = progress(part.event, done, data);
        }
        clReleaseEvent(part.event);
    }
}
