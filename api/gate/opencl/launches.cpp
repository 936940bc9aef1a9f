// Passes each kernel launch through the pacer.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "gate/hash.h"
#include "gate/opencl/commands.h"

namespace divvy::gate {
namespace {

// A count of iterations is often an argument, so launches whose integer arguments differ in
// magnitude are of different kinds. Kernels that share an entry only get more kinds than they need.
struct Arguments {
    std::array<std::atomic<std::uint8_t>, 24> magnitudes;
    std::atomic<std::uint64_t> variant;
};

Arguments& arguments_of(cl_kernel kernel) {
    static constinit std::array<Arguments, 4096> all{};
    return all[hash_index(kernel, all.size())];
}

// Handles, seeds and floating-point numbers all come to the largest magnitude.
std::uint8_t magnitude_of(const void* value, std::size_t size) {
    constexpr std::uint64_t largest = (1 << 28) - 1;
    std::uint64_t number = 0;
    if (value != nullptr && (size == 4 || size == 8)) std::memcpy(&number, value, size);
    return static_cast<std::uint8_t>(std::bit_width(std::min(number, largest)));
}

cl_int set_kernel_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    const cl_int status = next().clSetKernelArg(kernel, index, size, value);
    Arguments& arguments = arguments_of(kernel);
    if (status != CL_SUCCESS || index >= arguments.magnitudes.size()) return status;
    const std::uint8_t magnitude = magnitude_of(value, size);
    if (arguments.magnitudes[index] == magnitude) return status;

    arguments.magnitudes[index] = magnitude;
    std::uint64_t variant = 0;
    for (const std::uint8_t each : arguments.magnitudes) variant = variant * 31 + each;
    arguments.variant = variant;
    return status;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* global, const size_t* local,
                     cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    std::size_t items = 1;
    for (cl_uint i = 0; global != nullptr && dimensions <= 3 && i < dimensions; ++i)
        items *= global[i];
    const Kind kind = kind_of(kernel, items, arguments_of(kernel).variant);
    return submit({queue, wait_count, wait_list, event, kind}, [&](cl_event* out) {
        return next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             wait_count, wait_list, out);
    });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
    const Kind kind = kind_of(kernel, 1, arguments_of(kernel).variant);
    return submit({queue, wait_count, wait_list, event, kind}, [&](cl_event* out) {
        return next().clEnqueueTask(queue, kernel, wait_count, wait_list, out);
    });
}

}  // namespace

void hook_launches(cl_icd_dispatch& hooks) {
    hooks.clSetKernelArg = set_kernel_argument;
    hooks.clEnqueueNDRangeKernel = enqueue_range;
    hooks.clEnqueueTask = enqueue_task;
}

}  // namespace divvy::gate
