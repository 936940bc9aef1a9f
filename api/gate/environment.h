// The variables through which a gate finds its place. The device and its units come this way, and
// not by the control page, so that they hold even if the page cannot be opened.
#pragma once

#include <cstdlib>
#include <cstring>

namespace divvy::gate {

namespace variable {
inline constexpr const char* platform = "DIVVY_GATE_PLATFORM";  // OpenCL's "<name> | <version>"
inline constexpr const char* device = "DIVVY_GATE_DEVICE";      // among all of the platform's
inline constexpr const char* cuda_device = "DIVVY_GATE_CUDA_DEVICE";
inline constexpr const char* pose_vendor = "DIVVY_GATE_POSE_VENDOR";  // only for a posing CPU

inline constexpr const char* device_units = "DIVVY_GATE_DEVICE_UNITS";
inline constexpr const char* first_unit = "DIVVY_GATE_FIRST_UNIT";
inline constexpr const char* unit_count = "DIVVY_GATE_UNIT_COUNT";
// What is to confine the task to those units. Unset if it has them all.
inline constexpr const char* mechanism = "DIVVY_GATE_MECHANISM";
inline constexpr const char* granule = "DIVVY_GATE_GRANULE";        // for green_context
inline constexpr const char* whole_rate = "DIVVY_GATE_WHOLE_RATE";  // for cu_mask, in GFLOPS
inline constexpr const char* mps_folder = "DIVVY_GATE_MPS_FOLDER";

inline constexpr const char* library = "DIVVY_GATE_LIBRARY";  // its path, for Divvy's API
inline constexpr const char* page = "DIVVY_GATE_PAGE";
inline constexpr const char* own_page = "DIVVY_GATE_OWN_PAGE";
inline constexpr const char* keeper = "DIVVY_GATE_KEEPER";  // see sockets.h
inline constexpr const char* seat = "DIVVY_GATE_SEAT";
// Set for a task that has hung before, so that a long batch is not taken for one kernel again.
inline constexpr const char* each_launch = "DIVVY_GATE_EACH_LAUNCH";
inline constexpr const char* frame_page = "DIVVY_GATE_FRAME_PAGE";
// For a renderer: the GUI RPC port of the client that is to give way to it.
inline constexpr const char* client_port = "DIVVY_GATE_CLIENT_PORT";
}  // namespace variable

inline constexpr const char* platform_separator = " | ";
// This and a number from 2 follow where earlier platforms have the same name and version.
inline constexpr const char* twin_mark = " #";

// -1 if the variable is not set.
inline int number_from_environment(const char* name) {
    const char* const text = std::getenv(name);
    return text == nullptr ? -1 : static_cast<int>(std::strtol(text, nullptr, 10));
}

inline bool is_confined_by(const char* mechanism) {
    const char* const planned = std::getenv(variable::mechanism);
    return planned != nullptr && std::strcmp(planned, mechanism) == 0;
}

}  // namespace divvy::gate
