// Programs that pick one of several GPUs. They take `platform` and `device`, which count from 0.
#include <iostream>
#include <set>

#include "rig.h"

namespace outside {
namespace {

using Devices = std::vector<cl_device_id>;

std::vector<cl_platform_id> all_platforms() {
    std::vector<cl_platform_id> platforms(16);
    cl_uint count = 0;
    check(clGetPlatformIDs(length_of(platforms), platforms.data(), &count), "list the platforms");
    platforms.resize(count);
    return platforms;
}

Devices gpus_of(cl_platform_id platform) {
    cl_uint count = 0;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &count), "count the GPUs");
    Devices gpus(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, count, gpus.data(), nullptr), "list them");
    return gpus;
}

template <class Query, class Object>
Devices devices_in(Query query, Object object, cl_uint name) {
    std::size_t size = 0;
    check(query(object, name, 0, nullptr, &size), "count the devices");
    Devices devices(size / sizeof(cl_device_id));
    check(query(object, name, size, devices.data(), nullptr), "list the devices");
    return devices;
}

struct Choice {
    explicit Choice(const Options& options)
        : platform{all_platforms().at(options.number("platform", 0))},
          index{static_cast<std::size_t>(options.number("device", 0))},
          properties{CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform)} {}

    cl_context context_of(const Devices& devices) const {
        cl_int status = CL_SUCCESS;
        cl_context context = clCreateContext(properties.data(), length_of(devices), devices.data(),
                                             nullptr, nullptr, &status);
        check(status, "create a context");
        return context;
    }

    cl_platform_id platform;
    std::size_t index;
    std::array<cl_context_properties, 3> properties;
};

void compute(const Rig& rig) {
    cl_build_status built = CL_BUILD_NONE;
    check(clGetProgramBuildInfo(rig.program, rig.device, CL_PROGRAM_BUILD_STATUS, sizeof built,
                                &built, nullptr),
          "ask about the build");
    say("build", built);
    const Job job{rig, 50};
    std::size_t group = 0;
    say("ask about the kernel",
        clGetKernelWorkGroupInfo(job.kernel(), rig.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group,
                                 &group, nullptr));
    cl_command_queue queue = rig.queue();
    job.launch_many(queue, 10);
    say("answer", job.answer(queue));
}

void list_gpus(const Options& /*options*/) {
    for (cl_platform_id platform : all_platforms()) {
        const Devices gpus = gpus_of(platform);
        say("different GPUs", std::set(gpus.begin(), gpus.end()).size());
        for (cl_device_id gpu : gpus) {
            std::cout << info<std::array<char, 256>>(clGetDeviceInfo, gpu, CL_DEVICE_NAME).data();
            say(" is of its platform",
                info<cl_platform_id>(clGetDeviceInfo, gpu, CL_DEVICE_PLATFORM) == platform ? 1 : 0);
        }
    }
}

void context_of_one(const Options& options) {
    const Choice choice{options};
    cl_device_id device = gpus_of(choice.platform).at(choice.index);
    cl_context context = choice.context_of({device});
    compute({context, device, build_program(context, {device})});
}

void context_of_list(const Options& options) {
    const Choice choice{options};
    const Devices gpus = gpus_of(choice.platform);
    cl_context context = choice.context_of(gpus);
    say("the context has the list",
        devices_in(clGetContextInfo, context, CL_CONTEXT_DEVICES) == gpus ? 1 : 0);
    cl_program program = build_program(context, {});
    say("the program has the list",
        devices_in(clGetProgramInfo, program, CL_PROGRAM_DEVICES) == gpus ? 1 : 0);
    compute({context, gpus.at(choice.index), program});
}

// As mfakto does it.
void context_of_type(const Options& options) {
    const Choice choice{options};
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContextFromType(choice.properties.data(), CL_DEVICE_TYPE_GPU,
                                                 nullptr, nullptr, &status);
    check(status, "create a context");
    const Devices gpus = devices_in(clGetContextInfo, context, CL_CONTEXT_DEVICES);
    say("devices", info<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
    check(choice.index < gpus.size() ? CL_SUCCESS : CL_INVALID_DEVICE, "pick that device");
    compute({context, gpus[choice.index], build_program(context, {gpus[choice.index]})});
}

void program_from_binary(const Options& options) {
    const Choice choice{options};
    cl_device_id device = gpus_of(choice.platform).at(choice.index);
    cl_context context = choice.context_of({device});
    cl_program first = build_program(context, {device});
    const auto size = info<std::size_t>(clGetProgramInfo, first, CL_PROGRAM_BINARY_SIZES);
    std::vector<unsigned char> binary(size);
    const unsigned char* bytes = binary.data();
    check(clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr), "save it");
    cl_int status = CL_SUCCESS;
    cl_program again =
        clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status);
    check(status, "load the binary");
    check(clBuildProgram(again, 1, &device, "", nullptr, nullptr), "build the binary");
    compute({context, device, again});
}

}  // namespace

Modes device_modes() {
    return {{"list_gpus", list_gpus},
            {"context_of_one", context_of_one},
            {"context_of_list", context_of_list},
            {"context_of_type", context_of_type},
            {"program_from_binary", program_from_binary}};
}

}  // namespace outside
