// Writes an image on the first OpenCL device, reads it back, and prints the sum of its bytes.
// PoCL 3.1 aborts in the image calls if that device is a sub-device.
#include <CL/cl.h>

#include <array>
#include <numeric>

#include "load.h"

int main() {
    using load::check;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "find a device");
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");

    constexpr std::size_t side = 8;
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = shape.image_height = side;
    cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, nullptr, &status);
    check(status, "create an image");

    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{side, side, 1};
    std::array<cl_uchar, side * side * 4> up{};
    std::array<cl_uchar, side * side * 4> down{};
    std::iota(up.begin(), up.end(), 0);
    check(clEnqueueWriteImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, up.data(),
                              0, nullptr, nullptr),
          "write the image");
    check(clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, down.data(),
                             0, nullptr, nullptr),
          "read the image");
    std::cout << std::accumulate(down.begin(), down.end(), 0) << '\n';
}
