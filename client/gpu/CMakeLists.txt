add_library(divvy_gpu STATIC
    cuda_probe.cpp
    detect.cpp
    gate_environment.cpp
    gpu_control.cpp
    mps_daemon.cpp
    opencl_probe.cpp
    probe.cpp
    shared_memory-${os}.cpp)
target_link_libraries(divvy_gpu PUBLIC divvy_gate_core divvy_host divvy_plan divvy_wire)
