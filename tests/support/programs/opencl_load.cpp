// Keeps an OpenCL device busy. Besides those in load.h it takes:
//
//     route   how it gets the device (listed), or "dlopen" to look the launch function up
//     wait    finish, event or read; or user_event, to queue each batch behind one that it sets
//             last; poll, to flush and then ask the last event until it is complete; or callback,
//             to have each kernel's callback queue the next
//     flush   1 to flush each batch once it is queued (1 with `overlap`)
//     ordered 0 for a queue that is out of order
//     tail    1 to queue one more kernel, without an event, after each batch
//     hidden  1 to pass the iterations in the buffer, so that no argument shows a kernel's length
//     since   start; or queued, to log a kernel from when the driver took it
//     faulty  1 to launch only a kernel with a bad address, and print what the driver says of it
#include <CL/cl.h>

#include <array>
#include <atomic>

#include "gate/library_names.h"
#include "load.h"
#include "os.h"

namespace {

using load::check;

// With 0 iterations it reads their number from the buffer. With -3 it writes far outside of that,
// and with any other negative number it never ends.
constexpr const char* source = R"(
__kernel void churn(__global uint* out, int iterations) {
    uint x = get_global_id(0);
    if (iterations == 0) iterations = out[get_global_size(0)];
    if (iterations == -3) {
        out[((size_t)1 << 44) + x] = x;
        return;
    }
    for (int i = 0; i < iterations; ++i) x = (x ^ (x >> 7)) * 2654435761u + i;
    while (iterations < 0) *(volatile __global uint*)out = x;
    out[get_global_id(0)] = x;
})";

template <class T, class Query, class Object>
T info(Query query, Object object, cl_uint name) {
    std::array<T, 1> value{};
    check(query(object, name, sizeof value, value.data(), nullptr), "query");
    return value[0];
}

// The first GPU, or else the first device of any kind.
cl_device_id listed_device() {
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "list the platforms");
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
        for (cl_uint i = 0; i < count; ++i) {
            cl_device_id device = nullptr;
            if (clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS)
                return device;
        }
    }
    check(CL_DEVICE_NOT_FOUND, "find a device");
    return nullptr;
}

cl_device_id device_from_context_of_type(cl_device_type type) {
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContextFromType(nullptr, type, nullptr, nullptr, &status);
    check(status, "create a context from a type");
    return info<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

cl_device_id device_by(const std::string& route) {
    if (route == "context_of_gpus") return device_from_context_of_type(CL_DEVICE_TYPE_GPU);
    if (route == "context_of_all") return device_from_context_of_type(CL_DEVICE_TYPE_ALL);
    cl_device_id device = listed_device();
    if (route == "listed" || route == "dlopen") return device;
    if (route == "default" || route == "cpu") {
        const cl_device_type type = route == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_DEFAULT;
        check(clGetDeviceIDs(nullptr, type, 1, &device, nullptr), "list the devices");
        return device;
    }
    if (route == "parent") {
        auto* const parent = info<cl_device_id>(clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE);
        return parent == nullptr ? device : parent;
    }
    if (route == "own_sub_device") {
        const std::array<cl_device_partition_property, 4> first_unit{CL_DEVICE_PARTITION_BY_COUNTS,
                                                                     1};
        check(clCreateSubDevices(device, first_unit.data(), 1, &device, nullptr), "partition");
        return device;
    }
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    if (route == "queue") {
        return info<cl_device_id>(clGetCommandQueueInfo,
                                  clCreateCommandQueue(context, device, 0, nullptr),
                                  CL_QUEUE_DEVICE);
    }
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    if (route == "program")
        return info<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    check(route == "context" ? CL_SUCCESS : CL_INVALID_VALUE, "take that route");
    return info<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

class Worker {
public:
    Worker(const load::Options& options, cl_context context, cl_device_id device,
           cl_program program)
        : context_{context},
          wait_{options.text("wait", "finish")},
          work_{options.text("work", "kernels")},
          wants_events_{options.number("events", 1) != 0},
          flushes_{options.number("flush", options.number("overlap", 0)) != 0},
          has_tail_{options.number("tail", 0) != 0},
          hides_length_{options.number("hidden", 0) != 0},
          since_(options.text("since") == "queued" ? CL_PROFILING_COMMAND_QUEUED
                                                   : CL_PROFILING_COMMAND_START),
          size_{group_ * options.number("groups", 48)} {
        cl_int status = CL_SUCCESS;
        const cl_command_queue_properties order =
            options.number("ordered", 1) != 0 ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        queue_ = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE | order, &status);
        check(status, "create a queue");
        kernel_ = clCreateKernel(program, "churn", &status);
        check(status, "create the kernel");
        const std::size_t bytes = std::max((size_ + 1) * sizeof(cl_uint), load::bulk_size(options));
        buffer_ = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
        check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), &buffer_), "set the buffer");
        if (options.text("route") == "dlopen") {
            enqueue_ = reinterpret_cast<decltype(enqueue_)>(
                os::looked_up(divvy::gate::library::opencl, "clEnqueueNDRangeKernel"));
        }
    }

    void queue(int kernels, cl_int iterations) {
        set_iterations(iterations);
        cl_event go = wait_ == "user_event" ? clCreateUserEvent(context_, nullptr) : nullptr;
        events_.resize(wants_events_ ? kernels : 0);
        if (wait_ == "callback") {
            chained_ = 0;
            return queue_next(nullptr, CL_COMPLETE, this);
        }
        for (int i = 0; i < kernels; ++i) {
            check(enqueue(iterations, go == nullptr ? nullptr : &go,
                          wants_events_ ? &events_[i] : nullptr),
                  "launch");
        }
        if (has_tail_) check(enqueue(iterations, nullptr, nullptr), "launch");
        if (go != nullptr) check(clSetUserEventStatus(go, CL_COMPLETE), "set the event");
        if (flushes_) check(clFlush(queue_), "flush");
    }

    std::vector<load::Times> wait() {
        check(wait_for_last(), "wait");
        std::vector<load::Times> times;
        for (cl_event event : events_) {
            times.push_back(
                {info<cl_ulong>(clGetEventProfilingInfo, event, since_),
                 info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END)});
            clReleaseEvent(event);
        }
        return times;
    }

    void round_trip(const std::vector<char>& up, std::vector<char>& down) {
        check(clEnqueueWriteBuffer(queue_, buffer_, CL_FALSE, 0, up.size(), up.data(), 0, nullptr,
                                   nullptr),
              "write");
        check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, down.size(), down.data(), 0, nullptr,
                                  nullptr),
              "read");
    }

    void report_bad_address() {
        queue(1, -3);
        clFlush(queue_);
        const auto status = [&] {
            cl_int value = CL_QUEUED;
            const cl_int error = clGetEventInfo(events_[0], CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                sizeof value, &value, nullptr);
            return error == CL_SUCCESS ? std::to_string(value) : "error " + std::to_string(error);
        };
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        std::cout << "event " << status() << std::flush;
        std::cout << ", wait " << clFinish(queue_) << ", event " << status() << std::endl;
    }

private:
    void set_iterations(cl_int iterations) {
        if (hides_length_) {
            check(clEnqueueWriteBuffer(queue_, buffer_, CL_TRUE, size_ * sizeof(cl_uint),
                                       sizeof iterations, &iterations, 0, nullptr, nullptr),
                  "write");
            iterations = 0;
        }
        check(clSetKernelArg(kernel_, 1, sizeof iterations, &iterations), "set the iterations");
    }

    cl_int enqueue(cl_int iterations, const cl_event* after, cl_event* event) {
        const cl_uint waits = after == nullptr ? 0 : 1;
        const std::size_t bytes = load::bytes_per_iteration * iterations;
        if (work_ == "kernels")
            return enqueue_(queue_, kernel_, 1, nullptr, &size_, &group_, waits, after, event);
        if (work_ == "fills")
            return clEnqueueFillBuffer(queue_, buffer_, &iterations, sizeof iterations, 0, bytes,
                                       waits, after, event);
        return clEnqueueCopyBuffer(queue_, buffer_, buffer_, 0, bytes, bytes, waits, after, event);
    }

    static void CL_CALLBACK queue_next(cl_event /*ended*/, cl_int status, void* worker) {
        Worker& self = *static_cast<Worker*>(worker);
        check(status, "run a kernel");
        const std::size_t index = self.chained_++;
        if (index == self.events_.size()) return;
        cl_event& event = self.events_[index];
        check(self.enqueue(1, nullptr, &event), "launch");
        check(clFlush(self.queue_), "flush");
        check(clSetEventCallback(event, CL_COMPLETE, queue_next, worker), "set a callback");
    }

    bool is_batch_over() const {
        if (wait_ == "callback") return chained_ > events_.size();
        return info<cl_int>(clGetEventInfo, events_.back(), CL_EVENT_COMMAND_EXECUTION_STATUS) <=
               CL_COMPLETE;
    }

    cl_int wait_for_last() {
        if (wait_ == "poll") check(clFlush(queue_), "flush");
        if (wait_ == "poll" || wait_ == "callback") {
            while (!is_batch_over()) std::this_thread::sleep_for(std::chrono::microseconds{100});
            return CL_SUCCESS;
        }
        cl_uint word = 0;
        if (wait_ == "event") return clWaitForEvents(1, &events_.back());
        if (wait_ != "read") return clFinish(queue_);
        return clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, sizeof word, &word, 0, nullptr,
                                   nullptr);
    }

    cl_context context_;
    std::string wait_;
    std::string work_;
    bool wants_events_;
    bool flushes_;
    bool has_tail_;
    bool hides_length_;
    cl_profiling_info since_;
    std::vector<cl_event> events_;
    std::atomic<std::size_t> chained_ = 0;
    std::size_t group_ = 16;
    std::size_t size_;
    cl_command_queue queue_ = nullptr;
    cl_kernel kernel_ = nullptr;
    cl_mem buffer_ = nullptr;
    decltype(&clEnqueueNDRangeKernel) enqueue_ = clEnqueueNDRangeKernel;
};

}  // namespace

int main(int argc, char** argv) {
    const load::Options options{argc, argv};
    cl_device_id device = device_by(options.text("route", "listed"));
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "create a context");
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "build the program");
    const auto make_worker = [&] { return Worker{options, context, device, program}; };
    options.number("faulty", 0) != 0 ? make_worker().report_bad_address()
                                     : load::work_in_threads(options, make_worker);
}
