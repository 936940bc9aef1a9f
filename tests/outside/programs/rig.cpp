#include "rig.h"

#include <cstdlib>
#include <iostream>
#include <memory>

namespace outside {
namespace {

constexpr const char* source = R"(
__kernel void churn(__global uint* state, int turns) {
    uint x = state[get_global_id(0)] + 1;
    for (int i = 0; i < turns; ++i) x = (x ^ (x >> 7)) * 2654435761u + i;
    state[get_global_id(0)] = x;
})";

constexpr int turns_per_microsecond = 500;

// llvmpipe ends any loop after 65,535 turns. Elsewhere one work-group keeps the work on one thread.
std::size_t groups_for(cl_device_id device, int microseconds) {
    const auto name = info<std::array<char, 256>>(clGetDeviceInfo, device, CL_DEVICE_NAME);
    return std::string{name.data()}.starts_with("llvmpipe") ? 1 + microseconds / 100 : 1;
}

cl_context context_of(cl_device_id device) {
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "create a context");
    return context;
}

}  // namespace

void check(cl_int status, const char* action) {
    if (status == CL_SUCCESS) return;
    std::cout << "cannot " << action << ": " << status << std::endl;
    std::_Exit(1);
}

void say(const std::string& what, long long value) {
    std::cout << what << ": " << value << std::endl;
}

Options::Options(const std::vector<std::string>& words) {
    for (const std::string& word : words)
        values_[word.substr(0, word.find('='))] = std::stoi(word.substr(word.find('=') + 1));
}

int Options::number(const std::string& name, int usual) const {
    return values_.contains(name) ? values_.at(name) : usual;
}

cl_platform_id first_platform() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "find a platform");
    return platform;
}

// The line on stderr lets a test see that the gate is there, as it makes a CPU pose as a GPU.
cl_device_id first_device() {
    cl_device_id device = nullptr;
    check(clGetDeviceIDs(first_platform(), CL_DEVICE_TYPE_ALL, 1, &device, nullptr),
          "find a device");
    const auto type = info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE);
    std::cerr << ((type & CL_DEVICE_TYPE_GPU) != 0 ? "On a GPU\n" : "On a CPU\n");
    return device;
}

cl_program build_program(cl_context context, const std::vector<cl_device_id>& devices) {
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, length_of(devices), devices.empty() ? nullptr : devices.data(),
                         "", nullptr, nullptr),
          "build the program");
    return program;
}

Rig::Rig()
    : device{first_device()},
      context{context_of(device)},
      program{build_program(context, {device})} {}

Rig::Rig(cl_context its_context, cl_device_id its_device, cl_program its_program)
    : device{its_device}, context{its_context}, program{its_program} {}

cl_command_queue Rig::queue(cl_command_queue_properties properties) const {
    cl_int status = CL_SUCCESS;
    cl_command_queue made = clCreateCommandQueue(context, device, properties, &status);
    check(status, "create a queue");
    return made;
}

cl_mem Rig::buffer(std::size_t bytes) const {
    std::vector<char> zeros(bytes);
    cl_int status = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
                                 zeros.data(), &status);
    check(status, "create a buffer");
    return made;
}

cl_event Rig::user_event() const {
    cl_int status = CL_SUCCESS;
    cl_event made = clCreateUserEvent(context, &status);
    check(status, "create a user event");
    return made;
}

Job::Job(const Rig& rig, int microseconds)
    : groups_{groups_for(rig.device, microseconds)},
      kernel_{clCreateKernel(rig.program, "churn", nullptr)},
      buffer_{rig.buffer(groups_ * sizeof(cl_uint))} {
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), &buffer_), "set the buffer");
    shorten_to(microseconds);
}

void Job::shorten_to(int microseconds) {
    const cl_int turns = microseconds * turns_per_microsecond / static_cast<int>(groups_);
    check(clSetKernelArg(kernel_, 1, sizeof turns, &turns), "set the length");
}

void Job::launch(cl_command_queue queue, const Events& after, cl_event* event) const {
    const std::size_t group = 1;
    check(clEnqueueNDRangeKernel(queue, kernel_, 1, nullptr, &groups_, &group, length_of(after),
                                 after.empty() ? nullptr : after.data(), event),
          "launch");
}

void Job::launch_many(cl_command_queue queue, int count) const {
    for (int i = 0; i < count; ++i) launch(queue);
}

cl_event Job::launch_with_event(cl_command_queue queue, const Events& after) const {
    cl_event event = nullptr;
    launch(queue, after, &event);
    return event;
}

cl_uint Job::answer(cl_command_queue queue) const {
    cl_uint word = 0;
    check(clEnqueueReadBuffer(queue, buffer_, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr),
          "read");
    return word;
}

void finish(cl_command_queue queue) {
    check(clFinish(queue), "finish");
}

void flush(cl_command_queue queue) {
    check(clFlush(queue), "flush");
}

void wait_for(cl_event event) {
    check(clWaitForEvents(1, &event), "wait");
}

void complete(cl_event user_event) {
    check(clSetUserEventStatus(user_event, CL_COMPLETE), "complete the user event");
}

cl_int status_of(cl_event event) {
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void on_completion(cl_event event, std::function<void()> action) {
    using Action = std::function<void()>;
    const auto call = [](cl_event, cl_int, void* stored) {
        (*std::unique_ptr<Action>{static_cast<Action*>(stored)})();
    };
    check(clSetEventCallback(event, CL_COMPLETE, call, new Action{std::move(action)}),
          "set a callback");
}

}  // namespace outside
