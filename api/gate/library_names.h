// The files of the drivers' libraries, and of Divvy's own.
#pragma once

namespace divvy::gate::library {

#ifdef _WIN32
inline constexpr const char* opencl = "OpenCL.dll";
inline constexpr const char* cuda = "nvcuda.dll";
inline constexpr const char* nvml = "nvml.dll";
inline constexpr const char* gate = "divvy_gate.dll";
inline constexpr const char* frames = "divvy_frames.dll";
#else
inline constexpr const char* opencl = "libOpenCL.so.1";
inline constexpr const char* cuda = "libcuda.so.1";
inline constexpr const char* nvml = "libnvidia-ml.so.1";
inline constexpr const char* gate = "libdivvy_gate.so";
inline constexpr const char* frames = "libdivvy_frames.so";
#endif

}  // namespace divvy::gate::library
