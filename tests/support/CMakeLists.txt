find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
find_package(X11 REQUIRED)
include_directories(${PROJECT_SOURCE_DIR}/api .)
link_libraries(Threads::Threads)

add_executable(test-app programs/test_app.cpp)
target_link_libraries(test-app PRIVATE libboinc)

add_library(test_os OBJECT os-posix.cpp)
add_library(simulated_work OBJECT drivers/simulated_work.cpp)
set_target_properties(test_os simulated_work PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# Drivers for a simulated GPU, in a folder that only their tests put on the library path.
add_library(opencl_driver MODULE
    drivers/opencl_commands.cpp drivers/opencl_driver.cpp drivers/opencl_objects.cpp)
target_link_libraries(opencl_driver PRIVATE opencl_headers simulated_work)
add_library(cuda_driver SHARED drivers/cuda_driver.cpp drivers/cuda_work.cpp)
target_link_libraries(cuda_driver PRIVATE simulated_work)
set_target_properties(cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_options(cuda_driver PRIVATE LINKER:-Bsymbolic)
add_library(nvml_driver SHARED drivers/nvml_driver.cpp)
target_link_libraries(nvml_driver PRIVATE simulated_work)
set_target_properties(nvml_driver PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
add_library(next_lookup MODULE programs/next_lookup.cpp)
set_target_properties(opencl_driver cuda_driver nvml_driver next_lookup PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/drivers)

add_executable(opencl-load programs/opencl_load.cpp)
target_link_libraries(opencl-load PRIVATE opencl_headers PkgConfig::opencl)
add_executable(opencl-image programs/opencl_image.cpp)
target_link_libraries(opencl-image PRIVATE opencl_headers PkgConfig::opencl)
add_executable(cuda-load programs/cuda_load.cpp)
target_link_libraries(cuda-load PRIVATE cuda_driver)
set_target_properties(cuda-load PROPERTIES SKIP_BUILD_RPATH ON)

add_executable(gl-renderer programs/gl_renderer.cpp)
target_link_libraries(gl-renderer PRIVATE OpenGL::OpenGL OpenGL::EGL OpenGL::GLX X11::X11 simulated_work)
add_executable(vulkan-renderer programs/vulkan_renderer.cpp)
target_link_libraries(vulkan-renderer PRIVATE Vulkan::Vulkan X11::X11)

foreach(target opencl_driver cuda_driver nvml_driver opencl-load cuda-load gl-renderer vulkan-renderer)
    target_link_libraries(${target} PRIVATE test_os)
endforeach()

# Empty without the toolkit.
add_library(cuda_abi_check OBJECT drivers/cuda_abi_check.cpp)
target_include_directories(cuda_abi_check SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

if(CMAKE_CUDA_COMPILER)
    add_executable(runtime-load programs/runtime_load.cu)
    target_link_libraries(runtime-load PRIVATE test_os)
endif()

add_library(fast-clock MODULE programs/fast_clock.c)
add_library(wall-clock MODULE programs/wall_clock.cpp)
add_library(old-landlock MODULE programs/old_landlock.c)
