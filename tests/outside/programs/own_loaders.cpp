// Opens ICD loaders one after the other, and prints the compute units that each shows:
// own-loaders close|keep LOADER...
#include <CL/cl.h>
#include <dlfcn.h>

#include <iostream>
#include <string>
#include <vector>

namespace {

cl_uint units_shown_by(void* loader) {
#define FUNCTION(name) reinterpret_cast<decltype(&(name))>(dlsym(loader, #name))
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_uint units = 0;
    FUNCTION(clGetPlatformIDs)(1, &platform, nullptr);
    FUNCTION(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    FUNCTION(clGetDeviceInfo)(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
#undef FUNCTION
    return units;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    for (std::size_t i = 1; i < words.size(); ++i) {
        void* const loader = dlopen(words[i].c_str(), RTLD_NOW);
        if (loader == nullptr) {
            std::cerr << dlerror() << '\n';
            return 1;
        }
        std::cout << units_shown_by(loader) << std::endl;
        if (words[0] == "close") dlclose(loader);
    }
}
