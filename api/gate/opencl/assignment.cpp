// Finds the device that the client named, and cuts the task's units out of it.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gate/environment.h"
#include "gate/opencl/layer.h"

namespace divvy::gate {
namespace {

constexpr cl_uint most_listed = 64;

using PlatformName = std::array<char, 1040>;

// The client knows the text without the white space that some drivers end it with.
PlatformName name_of(const cl_icd_dispatch& next, cl_platform_id platform) {
    std::array<char, 512> name{};
    std::array<char, 512> version{};
    PlatformName both{};
    next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
    next.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, version.size() - 1, version.data(),
                           nullptr);
    int length = std::snprintf(both.data(), both.size(), "%s%s%s", name.data(), platform_separator,
                               version.data());
    while (length > 0 && both[length - 1] == ' ') both[--length] = '\0';
    return both;
}

// `namesakes` counts the platforms so far that have the wanted one's name and version.
bool is_named(const PlatformName& name, const char* wanted, int& namesakes) {
    const std::size_t length = std::strlen(name.data());
    if (std::strncmp(name.data(), wanted, length) != 0) return false;
    const char* const rest = wanted + length;
    const std::size_t mark = std::strlen(twin_mark);
    if (std::strncmp(rest, twin_mark, mark) != 0) return *rest == '\0';
    return ++namesakes == std::strtol(rest + mark, nullptr, 10);
}

int units_of(const cl_icd_dispatch& next, cl_device_id device) {
    cl_uint units = 0;
    next.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
    return static_cast<int>(units);
}

// Partitioning by counts deals units out in order, so a first part of `first` units, which is
// then dropped, moves the second part to where it belongs.
cl_device_id cut(const cl_icd_dispatch& next, cl_device_id whole, int first, int count) {
    const cl_uint parts = first > 0 ? 2 : 1;
    std::array<cl_device_partition_property, 5> counts{CL_DEVICE_PARTITION_BY_COUNTS, first};
    counts[parts] = count;
    std::array<cl_device_id, 2> devices{};
    if (next.clCreateSubDevices(whole, counts.data(), parts, devices.data(), nullptr) !=
        CL_SUCCESS) {
        return nullptr;
    }
    if (first > 0) next.clReleaseDevice(devices[0]);
    return units_of(next, devices[parts - 1]) == count ? devices[parts - 1] : nullptr;
}

cl_device_id slice_of(const cl_icd_dispatch& next, cl_device_id whole) {
    if (!is_confined_by("sub_device")) return whole;
    cl_device_id part = cut(next, whole, std::max(0, number_from_environment(variable::first_unit)),
                            std::max(1, number_from_environment(variable::unit_count)));
    return part != nullptr ? part : whole;
}

}  // namespace

Assignment find_assignment(const cl_icd_dispatch& next) {
    const char* const wanted = std::getenv(variable::platform);
    const int index = number_from_environment(variable::device);
    std::array<cl_platform_id, most_listed> platforms{};
    if (wanted == nullptr || index < 0 || index >= static_cast<int>(most_listed) ||
        next.clGetPlatformIDs(most_listed, platforms.data(), nullptr) != CL_SUCCESS) {
        return {};
    }
    int namesakes = 0;
    for (cl_platform_id platform : platforms) {
        if (platform == nullptr || !is_named(name_of(next, platform), wanted, namesakes)) continue;
        std::array<cl_device_id, most_listed> devices{};
        next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most_listed, devices.data(), nullptr);
        if (devices[index] == nullptr) continue;
        return {platform, devices[index], slice_of(next, devices[index]),
                std::getenv(variable::pose_vendor), devices};
    }
    return {};
}

bool is_assigned(cl_device_id device) {
    const Layer& self = layer();
    while (device != nullptr) {
        if (device == self.assignment.slice || device == self.assignment.whole) return true;
        cl_device_id parent = nullptr;
        self.next->clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent,
                                   nullptr);
        device = parent;
    }
    return false;
}

}  // namespace divvy::gate
