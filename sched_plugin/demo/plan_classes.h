// A demo project's plan_class_spec.xml, and the classes in it for each vendor's GPUs.
#pragma once

#include <array>
#include <string>

#include "sciences.h"

namespace demo {

struct Vendor {
    const char* element;  // in a request
    const char* type;     // in a spec
    const char* opencl_class;
};

inline constexpr auto vendors = std::to_array<Vendor>({
    {"coproc_cuda", "nvidia", "opencl_nvidia"},
    {"coproc_ati", "amd", "opencl_ati"},
    {"coproc_intel_gpu", "intel", "opencl_intel_gpu"},
    {"coproc_apple_gpu", "apple", "opencl_apple_gpu"},
});

inline constexpr const char* cuda_class = "cuda";

std::string plan_class_spec(const Science& science);

}  // namespace demo
