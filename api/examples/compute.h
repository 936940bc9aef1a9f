// The little OpenCL that the example apps need. Every failure throws.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace science {

void check(cl_int status, const char* action);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// One device with one in-order queue and one kernel.
class Compute {
public:
    Compute(cl_device_id device, const char* source, const char* kernel_name,
            cl_command_queue_properties queue_properties = 0);

    cl_command_queue queue() const { return queue_.get(); }
    cl_kernel kernel() const { return kernel_.get(); }

    template <class T>
    Owned<cl_mem> upload(const std::vector<T>& values) {
        return make_buffer(values.data(), values.size() * sizeof(T));
    }

    // Waits for all that has been launched.
    template <class T>
    void download(const Owned<cl_mem>& buffer, std::vector<T>& values) {
        check(clEnqueueReadBuffer(queue_.get(), buffer.get(), CL_TRUE, 0, values.size() * sizeof(T),
                                  values.data(), 0, nullptr, nullptr),
              "read the results");
    }

    template <class... Arguments>
    void set_arguments(const Arguments&... arguments) {
        cl_uint index = 0;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers
        (check(clSetKernelArg(kernel_.get(), index++, sizeof(Arguments), &arguments),
               "set an argument"),
         ...);
    }

    template <class... Arguments>
    void launch(std::size_t size, std::size_t group_size, const Arguments&... arguments) {
        set_arguments(arguments...);
        check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &size, &group_size, 0,
                                     nullptr, nullptr),
              "launch the kernel");
    }

private:
    Owned<cl_mem> make_buffer(const void* bytes, std::size_t size);

    Owned<cl_context> context_{nullptr, clReleaseContext};
    Owned<cl_command_queue> queue_{nullptr, clReleaseCommandQueue};
    Owned<cl_program> program_{nullptr, clReleaseProgram};
    Owned<cl_kernel> kernel_{nullptr, clReleaseKernel};
};

struct Science {
    const char* source;
    const char* kernel_name;
    std::vector<double> (*compute_round)(Compute& compute, int round);
};

// Runs the science as in science_app.h, on the device that BOINC names, or without it on the first.
int run_opencl_app(int argc, char** argv, const Science& science);

}  // namespace science
