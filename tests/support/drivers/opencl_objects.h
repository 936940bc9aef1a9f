// What the parts of the OpenCL test driver share.
#pragma once

#include <CL/cl_icd.h>

#include <cstring>
#include <string>
#include <thread>

#include "simulated_work.h"

namespace test_opencl {

const cl_icd_dispatch& table();
void add_objects(cl_icd_dispatch& cl);
void add_commands(cl_icd_dispatch& cl);

// By a card's letter in TEST_GPUS.
inline cl_uint units_of(char kind) {
    if (kind == 'e' || kind == 'E') return 14;
    return kind == 'l' ? 8 : 36;
}

// The answer to one of OpenCL's queries.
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
    cl_int handle(const void* value) const { return bytes(&value, sizeof value); }
    template <class T>
    cl_int value(const T& value) const {
        return bytes(&value, sizeof value);
    }
};

// The loader expects every handle to begin with the driver's table. Only events are ever freed.
struct Object {
    Object() : functions{&table()} {}

    const cl_icd_dispatch* functions;
    std::atomic<int> references = 1;
};

template <class Made>
Made* give(Made* made, cl_int* status, cl_int failure = CL_OUT_OF_RESOURCES) {
    if (status != nullptr) *status = made == nullptr ? failure : CL_SUCCESS;
    return made;
}

}  // namespace test_opencl

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCL's
struct _cl_context : test_opencl::Object {
    std::vector<cl_device_id> devices;
};

struct _cl_command_queue : test_opencl::Object {
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    simulated::Queue commands;
    std::thread::id maker = std::this_thread::get_id();

    void count_call() const;
};

struct _cl_program : test_opencl::Object {
    cl_context context;
    int slowness = 1;
};

struct _cl_kernel : test_opencl::Object {
    cl_context context;
    int slowness;
    cl_mem buffer;
    int iterations;
};

struct _cl_mem : test_opencl::Object {
    std::vector<char> bytes;
};

struct _cl_event : test_opencl::Object {
    cl_context context;
    cl_command_queue queue;
    cl_command_type type;
    simulated::CommandPtr command;
};
// NOLINTEND(readability-identifier-naming)
