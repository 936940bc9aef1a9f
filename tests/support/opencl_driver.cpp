// An OpenCL driver for the simulated GPU. TEST_GPUS has one letter for each card that it lists:
//
//     g  an AMD card that answers everything
//     m  refuses to give its memory and its compute units
//     c  crashes when asked for its memory
//     h  hangs when asked for its memory
//     s  advertises sub-devices and refuses to make them
//     r  is on ROCm and obeys HSA_CU_MASK
//     R  is on ROCm and ignores it
//     i  is Intel's, and takes priority hints
//     n  is NVIDIA's
//     f  has no double precision
//     l  is little: it has 8 compute units and 2 GiB, where the others have 36 and 12
//
// The cards are on PCI buses 1, 2 and so on, unless TEST_BUSES has a digit for each. A "/" in both
// settings begins a second platform. Where there is a file $TEST_GPU_STATE.TEST_GPUS, or one for
// TEST_BUSES, it stands for the setting.
#include <CL/cl_icd.h>

#include "simulated_gpu.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace {

// The loader expects every handle to begin with the driver's table.
struct Handle {
    const cl_icd_dispatch* table;
    char kind = 0;
    cl_uint number = 0;
};

struct Reply {
    std::size_t room;
    void* out;
    std::size_t* size;

    cl_int bytes(const void* value, std::size_t length) const {
        if (out != nullptr && room < length) return CL_INVALID_VALUE;
        if (out != nullptr) std::memcpy(out, value, length);
        if (size != nullptr) *size = length;
        return CL_SUCCESS;
    }
    cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
    template <class T>
    cl_int value(const T& value) const {
        return bytes(&value, sizeof value);
    }
};

const cl_icd_dispatch& table();

bool is_rocm() {
    return simulated::setting("TEST_GPUS").find_first_of("rR") != std::string::npos;
}

const char* vendor_of(char kind) {
    if (kind == 'n') return "NVIDIA Corporation";
    return kind == 'i' ? "Intel(R) Corporation" : "Advanced Micro Devices, Inc.";
}

// A platform's part of a setting.
std::string setting_for(cl_platform_id platform, const char* name) {
    std::string all = simulated::setting(name);
    if (std::ifstream file{simulated::setting("TEST_GPU_STATE") + '.' + name})
        std::getline(file, all);
    const bool is_second = reinterpret_cast<Handle*>(platform)->number > 0;
    return is_second ? all.substr(all.find('/') + 1) : all.substr(0, all.find('/'));
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* out,
                     size_t* size) {
    const Reply reply{room, out, size};
    if (name == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
    if (name == CL_PLATFORM_VERSION) return reply.text("OpenCL 1.2 test");
    if (reinterpret_cast<Handle*>(platform)->number > 0) return reply.text("Second");
    return reply.text(is_rocm() ? "AMD Accelerated Parallel Processing" : "Test");
}

cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* out,
                  cl_uint* count) {
    static std::array<std::array<Handle, 8>, 2> all_devices{};
    auto& devices = all_devices.at(reinterpret_cast<Handle*>(platform)->number);
    const std::string kinds =
        (type & CL_DEVICE_TYPE_GPU) != 0 ? setting_for(platform, "TEST_GPUS") : "";
    const std::string buses = setting_for(platform, "TEST_BUSES");
    for (cl_uint i = 0; i < kinds.size() && i < room; ++i) {
        devices.at(i) = {&table(), kinds[i], buses.empty() ? i : buses.at(i) - '1'};
        out[i] = reinterpret_cast<cl_device_id>(&devices.at(i));
    }
    if (count != nullptr) *count = static_cast<cl_uint>(kinds.size());
    return kinds.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

cl_int device_info(cl_device_id id, cl_device_info name, size_t room, void* out, size_t* size) {
    const Handle& device = *reinterpret_cast<Handle*>(id);
    const Reply reply{room, out, size};
    const cl_uint units = device.kind == 'l' ? 8 : 36;
    const cl_ulong memory = cl_ulong{device.kind == 'l' ? 2U : 12U} << 30;
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && device.kind == 'c') std::abort();
    while (name == CL_DEVICE_GLOBAL_MEM_SIZE && device.kind == 'h')
        std::this_thread::sleep_for(std::chrono::hours{1});
    switch (name) {
        case CL_DEVICE_NAME:
            return reply.text("Test card <" + std::to_string(device.number) + "> & co");
        case CL_DEVICE_VENDOR: return reply.text(vendor_of(device.kind));
        case CL_DEVICE_VENDOR_ID: return reply.value(cl_uint{device.kind == 'i' ? 0x8086U : 1});
        case CL_DEVICE_TYPE: return reply.value(cl_device_type{CL_DEVICE_TYPE_GPU});
        case CL_DRIVER_VERSION: return reply.text(is_rocm() ? "3581.0 (HSA1.1,LC)" : "1");
        case CL_DEVICE_EXTENSIONS:
            return reply.text(std::string{device.kind == 'f' ? "" : "cl_khr_fp64 "} +
                              "cl_khr_pci_bus_info cl_khr_priority_hints");
        case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.value(cl_ulong{device.kind == 'f' ? 0U : 63});
        case CL_DEVICE_PCI_BUS_INFO_KHR:
            return reply.value(cl_device_pci_bus_info_khr{0, device.number + 1, 0, 0});
        case CL_DEVICE_MAX_COMPUTE_UNITS:
            return device.kind == 'm' ? CL_OUT_OF_RESOURCES : reply.value(units);
        case CL_DEVICE_GLOBAL_MEM_SIZE:
            return device.kind == 'm' ? CL_OUT_OF_RESOURCES : reply.value(memory);
        case CL_DEVICE_PARTITION_PROPERTIES:
            return reply.value(cl_device_partition_property{
                device.kind == 's' ? CL_DEVICE_PARTITION_BY_COUNTS : 0});
        default: return CL_INVALID_VALUE;
    }
}

// Every object but a device. Only events are ever freed.
struct Object {
    const cl_icd_dispatch* functions = &table();
    cl_device_id device = nullptr;
    simulated::Span last;              // a queue's latest command, or an event's own
    int iterations = 0;                // a kernel's
    int slowness = 1;                  // a program's or a kernel's
    std::vector<char> bytes;           // a buffer's
    cl_command_queue queue = nullptr;  // an event's
    cl_command_queue_properties properties = 0;
    std::atomic<int> references = 1;
};

Object& object(void* handle) {
    return *static_cast<Object*>(handle);
}

template <class Made>
Made give(Object* made, cl_int* status) {
    if (status != nullptr) *status = made == nullptr ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    return reinterpret_cast<Made>(made);
}

double part_of_units() {
    int first = 0;
    int last = 0;
    const bool is_masked =
        simulated::setting("TEST_GPUS") == "r" &&
        std::sscanf(simulated::setting("HSA_CU_MASK").c_str(), "0:%d-%d", &first, &last) == 2;
    return is_masked ? (last - first + 1) / 36.0 : 1;
}

cl_int wait_for(const simulated::Span& span) {
    os::spin_until(span.end);
    if (span.fate == simulated::Fate::faulted) return CL_INVALID_COMMAND_QUEUE;
    return span.fate == simulated::Fate::lost ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int enqueue(cl_command_queue queue, simulated::Span span, cl_bool blocks, cl_event* event) {
    object(queue).last = span;
    if (event != nullptr) {
        ++simulated::counts().events;
        *event = give<cl_event>(new Object{.last = span, .queue = queue}, nullptr);
    }
    return blocks == CL_FALSE ? CL_SUCCESS : wait_for(span);
}

cl_int mark(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
    ++simulated::counts().markers;
    simulated::Span span = object(queue).last;
    for (cl_uint i = 0; i < count; ++i) span.end = std::max(span.end, object(waits[i]).last.end);
    span.start = span.end = std::max(span.end, os::raw_now());
    return enqueue(queue, span, CL_FALSE, event);
}

cl_int queue_info(cl_command_queue queue, cl_uint name, size_t room, void* out, size_t* size) {
    const Reply reply{room, out, size};
    if (object(queue).references <= 0) std::abort();
    switch (name) {
        case CL_QUEUE_DEVICE: return reply.bytes(&object(queue).device, sizeof(void*));
        case CL_QUEUE_PROPERTIES: return reply.value(object(queue).properties);
        case CL_QUEUE_REFERENCE_COUNT: return reply.value(object(queue).references.load());
        default: return CL_INVALID_VALUE;
    }
}

cl_int buffer_info(cl_mem buffer, cl_uint name, size_t room, void* out, size_t* size) {
    const Reply reply{room, out, size};
    switch (name) {
        case CL_MEM_SIZE: return reply.value(object(buffer).bytes.size());
        case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.value(nullptr);
        case CL_MEM_OFFSET: return reply.value(size_t{0});
        case CL_MEM_TYPE: return reply.value(cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
        default: return CL_INVALID_VALUE;
    }
}

void add_makers(cl_icd_dispatch& cl) {
    cl.clCreateSubDevices = [](auto...) -> cl_int { return CL_DEVICE_PARTITION_FAILED; };
    cl.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) {
        return give<cl_context>(
            simulated::is_broken() || simulated::reaches_mps() ? nullptr : new Object, status);
    };
    cl.clCreateCommandQueue = [](auto, cl_device_id device, auto properties, cl_int* status) {
        return give<cl_command_queue>(new Object{.device = device, .properties = properties},
                                      status);
    };
    cl.clCreateCommandQueueWithProperties = [](auto, cl_device_id device,
                                               const cl_queue_properties* each, cl_int* status) {
        auto* const queue = new Object{.device = device};
        for (; each != nullptr && each[0] != 0; each += 2) {
            if (each[0] == CL_QUEUE_PROPERTIES) queue->properties = each[1];
            if (each[0] == CL_QUEUE_PRIORITY_KHR && each[1] == CL_QUEUE_PRIORITY_LOW_KHR)
                simulated::note("low priority");
        }
        return give<cl_command_queue>(queue, status);
    };
    cl.clCreateProgramWithSource = [](auto, auto, auto, auto, cl_int* status) {
        return give<cl_program>(new Object, status);
    };
    cl.clBuildProgram = [](cl_program program, auto, auto, const char* options, auto...) -> cl_int {
        object(program).slowness = std::strstr(options, "TWOFOLD") != nullptr ? 16 : 1;
        return CL_SUCCESS;
    };
    cl.clCreateKernel = [](cl_program program, auto, cl_int* status) {
        return give<cl_kernel>(new Object{.slowness = object(program).slowness}, status);
    };
    cl.clCreateBuffer = [](auto, auto, size_t size, auto, cl_int* status) {
        return give<cl_mem>(new Object{.bytes = std::vector<char>(size)}, status);
    };
    const auto keep = [](auto) -> cl_int { return CL_SUCCESS; };
    cl.clReleaseContext = keep;
    cl.clRetainCommandQueue = [](auto queue) -> cl_int {
        return object(queue).references++ > 0 ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
    };
    cl.clReleaseCommandQueue = [](auto queue) -> cl_int {
        return object(queue).references-- > 0 ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
    };
    cl.clReleaseProgram = keep;
    cl.clReleaseKernel = keep;
    cl.clReleaseMemObject = keep;
    cl.clGetMemObjectInfo = buffer_info;
}

void add_commands(cl_icd_dispatch& cl) {
    cl.clSetKernelArg = [](cl_kernel kernel, cl_uint index, auto, const void* value) -> cl_int {
        if (index == 1) object(kernel).iterations = *static_cast<const int*>(value);
        return CL_SUCCESS;
    };
    cl.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, auto, auto, auto, auto,
                                   auto, auto, cl_event* event) {
        const std::int64_t length =
            std::int64_t{object(kernel).iterations} * object(kernel).slowness;
        return enqueue(queue, simulated::run(length, part_of_units()), CL_FALSE, event);
    };
    cl.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                 size_t offset, size_t size, const void* host, auto, auto,
                                 cl_event* event) {
        const simulated::Span span = simulated::copy(size);
        std::memcpy(&object(buffer).bytes.at(offset), host, size);
        return enqueue(queue, span, blocks, event);
    };
    cl.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                size_t offset, size_t size, void* host, auto, auto,
                                cl_event* event) {
        const simulated::Span span = simulated::copy(size);
        std::memcpy(host, &object(buffer).bytes.at(offset), size);
        return enqueue(queue, span, blocks, event);
    };
    cl.clFinish = [](cl_command_queue queue) { return wait_for(object(queue).last); };
    cl.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, const void* pattern,
                                size_t width, size_t offset, size_t size, auto, auto,
                                cl_event* event) {
        const simulated::Span span = simulated::copy(size, "fill");
        simulated::fill(&object(buffer).bytes.at(offset), pattern, width, size);
        return enqueue(queue, span, CL_FALSE, event);
    };
    cl.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                size_t to_offset, size_t size, auto, auto, cl_event* event) {
        const simulated::Span span = simulated::copy(size);
        std::memmove(&object(to).bytes.at(to_offset), &object(from).bytes.at(from_offset), size);
        return enqueue(queue, span, CL_FALSE, event);
    };
    cl.clEnqueueMarkerWithWaitList = mark;
    cl.clEnqueueMarker = [](auto queue, auto event) { return mark(queue, 0, nullptr, event); };
    cl.clFlush = [](auto) -> cl_int {
        ++simulated::counts().flushes;
        return CL_SUCCESS;
    };
    cl.clGetCommandQueueInfo = queue_info;
}

void add_events(cl_icd_dispatch& cl) {
    cl.clWaitForEvents = [](auto, const cl_event* events) {
        return wait_for(object(events[0]).last);
    };
    // As NVIDIA's is said to, it never tells that a command is running. Only a wait shows a fault.
    cl.clGetEventInfo = [](cl_event event, cl_uint name, size_t room, void* out, size_t* size) {
        if (name == CL_EVENT_COMMAND_QUEUE)
            return Reply{room, out, size}.bytes(&object(event).queue, sizeof(void*));
        ++simulated::counts().queries;
        const simulated::Span& span = object(event).last;
        const cl_int end = span.fate == simulated::Fate::lost ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
        return Reply{room, out, size}.value(span.is_over() ? end : CL_SUBMITTED);
    };
    cl.clGetEventProfilingInfo = [](cl_event event, cl_uint name, size_t room, void* out,
                                    size_t* size) {
        const simulated::Span& span = object(event).last;
        return Reply{room, out, size}.value(name == CL_PROFILING_COMMAND_START ? span.start
                                                                               : span.end);
    };
    cl.clRetainEvent = [](cl_event event) -> cl_int {
        ++object(event).references;
        return CL_SUCCESS;
    };
    cl.clReleaseEvent = [](cl_event event) -> cl_int {
        if (--object(event).references == 0) delete &object(event);
        return CL_SUCCESS;
    };
}

const cl_icd_dispatch& table() {
    static const cl_icd_dispatch functions = [] {
        cl_icd_dispatch cl{.clGetPlatformInfo = platform_info,
                           .clGetDeviceIDs = device_ids,
                           .clGetDeviceInfo = device_info};
        for (const auto add : {add_makers, add_commands, add_events}) add(cl);
        return cl;
    }();
    return functions;
}

cl_int platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
    static std::array platforms{Handle{&table(), 0, 0}, Handle{&table(), 0, 1}};
    const cl_uint listed = simulated::setting("TEST_GPUS").find('/') == std::string::npos ? 1 : 2;
    for (cl_uint i = 0; i < std::min(room, listed); ++i)
        out[i] = reinterpret_cast<cl_platform_id>(&platforms.at(i));
    if (count != nullptr) *count = listed;
    return CL_SUCCESS;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
    const std::string name = func_name;
    if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
    return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
