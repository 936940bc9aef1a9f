// An OpenCL layer that goes between the gate and a real driver, and sees what the driver sees.
//
// OBSERVER_LOG names a file that gets its counts when the process exits. With OBSERVER_GPUS set, it
// shows every CPU device as one of AMD's GPUs, to the client, the gate and the app alike.
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

namespace {

struct Observer {
    cl_icd_dispatch driver{};
    cl_icd_dispatch hooks{};
    std::mutex mutex;
    std::map<std::string, long> counts;
};

// It is never destroyed, as other threads make calls while the process exits.
Observer& observer() {
    // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
    static Observer* const only = new Observer;
    return *only;
}

void count(const std::string& what) {
    const std::lock_guard lock{observer().mutex};
    ++observer().counts[what];
}

void write_counts() {
    const std::lock_guard lock{observer().mutex};
    std::ofstream log{std::getenv("OBSERVER_LOG")};
    for (const auto& [what, number] : observer().counts) log << what << '=' << number << '\n';
}

cl_int reply(const void* value, std::size_t length, std::size_t room, void* out,
             std::size_t* size) {
    if (out != nullptr && room < length) return CL_INVALID_VALUE;
    if (out != nullptr) std::memcpy(out, value, length);
    if (size != nullptr) *size = length;
    return CL_SUCCESS;
}

// The platform's name, and the place in its list of the device or of the one that it is a part of.
std::string place_of(cl_command_queue queue) {
    const cl_icd_dispatch& cl = observer().driver;
    constexpr std::size_t handle = sizeof(void*);
    cl_device_id device = nullptr;
    cl_device_id parent = nullptr;
    cl_platform_id platform = nullptr;
    cl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, handle, &device, nullptr);
    cl.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, handle, &parent, nullptr);
    cl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, handle, &platform, nullptr);
    std::array<cl_device_id, 8> all{};
    std::array<char, 256> name{};
    cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
    cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    const auto index = std::ranges::find(all, parent != nullptr ? parent : device) - all.begin();
    return name.data() + (' ' + std::to_string(index));
}

template <auto Entry, class... Arguments>
cl_int counted_command(cl_command_queue queue, Arguments... arguments) {
    if (std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...}) != nullptr) count("events");
    return (observer().driver.*Entry)(queue, arguments...);
}

void add_counting(cl_icd_dispatch& hooks) {
    using Table = cl_icd_dispatch;
    hooks.clEnqueueNDRangeKernel = [](cl_command_queue queue, auto... rest) {
        count("kernels on " + place_of(queue));
        return counted_command<&Table::clEnqueueNDRangeKernel>(queue, rest...);
    };
    hooks.clEnqueueMarker = counted_command<&Table::clEnqueueMarker>;
    hooks.clEnqueueMarkerWithWaitList = counted_command<&Table::clEnqueueMarkerWithWaitList>;
    hooks.clEnqueueBarrierWithWaitList = counted_command<&Table::clEnqueueBarrierWithWaitList>;
    hooks.clCreateUserEvent = [](cl_context context, cl_int* status) {
        count("events");
        return observer().driver.clCreateUserEvent(context, status);
    };
    hooks.clFlush = [](cl_command_queue queue) {
        count("flushes");
        return observer().driver.clFlush(queue);
    };
}

cl_device_type real_type(cl_device_type shown) {
    if (shown == CL_DEVICE_TYPE_CPU) return CL_DEVICE_TYPE_GPU;
    return (shown & CL_DEVICE_TYPE_GPU) != 0 && shown != CL_DEVICE_TYPE_ALL ? CL_DEVICE_TYPE_CPU
                                                                            : shown;
}

void add_posing(cl_icd_dispatch& hooks) {
    hooks.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type type, auto... rest) {
        return observer().driver.clGetDeviceIDs(platform, real_type(type), rest...);
    };
    hooks.clCreateContextFromType = [](auto properties, cl_device_type type, auto... rest) {
        return observer().driver.clCreateContextFromType(properties, real_type(type), rest...);
    };
    hooks.clGetDeviceInfo = [](cl_device_id device, cl_device_info name, auto... rest) {
        const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
        const std::string vendor = "Advanced Micro Devices, Inc.";
        if (name == CL_DEVICE_TYPE) return reply(&gpu, sizeof gpu, rest...);
        if (name == CL_DEVICE_VENDOR) return reply(vendor.c_str(), vendor.size() + 1, rest...);
        return observer().driver.clGetDeviceInfo(device, name, rest...);
    };
}

}  // namespace

// The names are fixed by the layer interface.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return reply(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
    Observer& self = observer();
    std::memcpy(&self.driver, target_dispatch,
                std::min(sizeof self.driver, num_entries * sizeof(void*)));
    if (std::getenv("OBSERVER_GPUS") != nullptr) add_posing(self.hooks);
    if (std::getenv("OBSERVER_LOG") != nullptr) {
        add_counting(self.hooks);
        std::atexit(write_counts);
    }
    *layer_dispatch_ret = &self.hooks;
    *num_entries_ret = sizeof self.hooks / sizeof(void*);
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                 cl_uint* num_entries_ret,
                                 const cl_icd_dispatch** layer_dispatch_ret,
                                 const cl_properties* /*properties*/) {
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
}
// NOLINTEND(readability-identifier-naming)
