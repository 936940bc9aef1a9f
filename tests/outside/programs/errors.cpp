// Programs that make wrong calls, and print the driver's error codes and what was changed.
#include <algorithm>

#include "rig.h"

namespace outside {
namespace {

void bad_copies(const Options& /*options*/) {
    constexpr std::size_t mebibyte = 1 << 20;
    constexpr std::size_t size = 80 * mebibyte;
    const Rig rig;
    cl_command_queue queue = rig.queue();
    cl_mem ones = rig.buffer(size);
    cl_mem zeros = rig.buffer(size);
    std::vector<char> host(size + mebibyte, 1);
    const auto copy = [&](cl_mem from, cl_mem to, std::size_t start, std::size_t length) {
        return clEnqueueCopyBuffer(queue, from, to, 0, start, length, 0, nullptr, nullptr);
    };
    const auto write = [&](cl_mem to, std::size_t start, std::size_t length, const void* from) {
        return clEnqueueWriteBuffer(queue, to, CL_TRUE, start, length, from, 0, nullptr, nullptr);
    };
    const auto read = [&](std::size_t length) {
        return clEnqueueReadBuffer(queue, zeros, CL_TRUE, 0, length, host.data(), 0, nullptr,
                                   nullptr);
    };
    check(write(ones, 0, size, host.data()), "write");
    say("overlapping copy", copy(ones, ones, 35 * mebibyte, 45 * mebibyte));
    say("copy past the end", copy(ones, zeros, mebibyte, size));
    say("write past the end", write(zeros, mebibyte, size, host.data()));
    say("write from nowhere", write(zeros, 0, size, nullptr));
    say("write to no buffer", write(nullptr, 0, size, host.data()));
    say("fill past the end",
        clEnqueueFillBuffer(queue, zeros, host.data(), 4, mebibyte, size, 0, nullptr, nullptr));
    say("read past the end", read(size + mebibyte));
    say("bytes read all the same", std::ranges::count(host, 0));
    check(read(size), "read");
    say("bytes written all the same", size - std::ranges::count(host, 0));
}

void bad_launches(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    const std::size_t three = 3;
    const std::size_t two = 2;
    cl_event event = nullptr;
    const auto launch = [&](cl_command_queue in, cl_kernel kernel, cl_uint dimensions,
                            const std::size_t* group) {
        return clEnqueueNDRangeKernel(in, kernel, dimensions, nullptr, &three, group, 0, nullptr,
                                      &event);
    };
    job.launch_many(queue, 10);
    say("no queue", launch(nullptr, job.kernel(), 1, nullptr));
    say("no dimensions", launch(queue, job.kernel(), 0, nullptr));
    say("uneven groups", launch(queue, job.kernel(), 1, &two));
    say("no arguments", launch(queue, clCreateKernel(rig.program, "churn", nullptr), 1, nullptr));
    say("an event was given", event != nullptr ? 1 : 0);
    say("argument of no kernel", clSetKernelArg(nullptr, 0, sizeof two, &two));
    say("argument too many", clSetKernelArg(job.kernel(), 2, sizeof two, &two));
    say("argument without a value", clSetKernelArg(job.kernel(), 1, sizeof(cl_int), nullptr));
    job.launch_many(queue, 10);
    say("answer", job.answer(queue));
}

void bad_wait_lists(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    const std::size_t one = 1;
    cl_event none = nullptr;
    const auto launch = [&](cl_kernel kernel, cl_uint waits, const cl_event* list) {
        return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, waits, list,
                                      nullptr);
    };
    job.launch_many(queue, 10);
    cl_event go = rig.user_event();
    say("no kernel", launch(nullptr, 1, &go));
    say("a count without a list", launch(job.kernel(), 1, nullptr));
    say("a list without a count", launch(job.kernel(), 0, &go));
    say("a null event in the list", launch(job.kernel(), 1, &none));
    job.launch_many(queue, 10);
    say("answer", job.answer(queue));
}

void bad_waits(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    cl_event launch = job.launch_with_event(queue);
    cl_event go = rig.user_event();
    cl_event none = nullptr;
    const auto ignore = [](cl_event, cl_int, void*) {};
    say("finish no queue", clFinish(nullptr));
    say("release no queue", clReleaseCommandQueue(nullptr));
    say("wait for no events", clWaitForEvents(0, &launch));
    say("wait for no list", clWaitForEvents(1, nullptr));
    say("wait for a null event", clWaitForEvents(1, &none));
    wait_for(launch);
    say("complete a kernel's event", clSetUserEventStatus(launch, CL_COMPLETE));
    say("set a running status", clSetUserEventStatus(go, CL_RUNNING));
    complete(go);
    say("complete twice", clSetUserEventStatus(go, CL_COMPLETE));
    say("no callback", clSetEventCallback(launch, CL_COMPLETE, nullptr, nullptr));
    say("callback of no event", clSetEventCallback(nullptr, CL_COMPLETE, nullptr, nullptr));
    say("callback at no status", clSetEventCallback(launch, 77, ignore, nullptr));
    say("answer", job.answer(queue));
}

void bad_devices(const Options& /*options*/) {
    cl_platform_id platform = first_platform();
    cl_device_id device = first_device();
    cl_device_id found = nullptr;
    cl_uint count = 0;
    say("list no type", clGetDeviceIDs(platform, 0, 1, &found, &count));
    say("list an unknown type", clGetDeviceIDs(platform, 1 << 20, 1, &found, &count));
    say("list accelerators",
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &found, &count));
    say("list without room", clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, &count));
    say("list to nowhere", clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr));
    say("describe no device", clGetDeviceInfo(nullptr, CL_DEVICE_TYPE, 0, nullptr, nullptr));
    say("describe without room", clGetDeviceInfo(device, CL_DEVICE_TYPE, 1, &found, nullptr));

    cl_int status = CL_SUCCESS;
    const auto report = [&](const char* what, const void* made) {
        say(what, made == nullptr ? status : 1);
    };
    const std::array<cl_context_properties, 3> on_it{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform)};
    const std::array twice{device, device};
    report("context of none", clCreateContext(on_it.data(), 0, &device, nullptr, nullptr, &status));
    report("context of no list",
           clCreateContext(on_it.data(), 1, nullptr, nullptr, nullptr, &status));
    report("data without callback",
           clCreateContext(on_it.data(), 1, &device, nullptr, &count, &status));
    for (const cl_device_type type : {0, 1 << 20, CL_DEVICE_TYPE_ACCELERATOR}) {
        report("context of a type",
               clCreateContextFromType(on_it.data(), type, nullptr, nullptr, &status));
    }
    cl_context context = clCreateContext(nullptr, 2, twice.data(), nullptr, nullptr, &status);
    report("context of one device twice", context);
    say("its devices", info<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
    report("queue on no device", clCreateCommandQueue(context, nullptr, 0, &status));
    report("queue in no context", clCreateCommandQueue(nullptr, device, 0, &status));
}

}  // namespace

Modes error_modes() {
    return {{"bad_copies", bad_copies},
            {"bad_launches", bad_launches},
            {"bad_wait_lists", bad_wait_lists},
            {"bad_waits", bad_waits},
            {"bad_devices", bad_devices}};
}

}  // namespace outside
