add_library(divvy_gpu STATIC
    gpu_control-posix.cpp
    opencl_probe.cpp)
target_link_libraries(divvy_gpu PUBLIC divvy_model divvy_pacing PRIVATE opencl_headers ${CMAKE_DL_LIBS})
