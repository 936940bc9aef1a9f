# What the client shares with the gate: the pages, and the drivers' interfaces.
add_library(divvy_gate_core STATIC
    arbiter.cpp
    backlog.cpp
    control_page-posix.cpp
    cuda/driver.cpp
    durations.cpp
    opencl/loader.cpp
    system-posix.cpp)
target_include_directories(divvy_gate_core PUBLIC ..)
target_link_libraries(divvy_gate_core PUBLIC opencl_headers)

# Loaded into tasks.
add_library(divvy_gate MODULE
    app_link.cpp
    cuda/confinement.cpp
    cuda/entry_points.cpp
    cuda/launches.cpp
    cuda/timing.cpp
    interposing-posix.cpp
    opencl/assignment.cpp
    opencl/copies.cpp
    opencl/devices.cpp
    opencl/launches.cpp
    opencl/layer.cpp
    opencl/proof.cpp
    opencl/queues.cpp
    opencl/stand_in.cpp
    opencl/waits.cpp
    pacer.cpp
    stand_ins.cpp)

# Loaded into renderers.
add_library(divvy_frames MODULE
    frames/frame_link-posix.cpp
    frames/gl_hooks.cpp
    frames/vulkan_layer.cpp
    interposing-posix.cpp)
target_link_libraries(divvy_frames PRIVATE Vulkan::Headers)
configure_file(frames/divvy_frames.json
    ${PROJECT_BINARY_DIR}/lib/divvy/vulkan/implicit_layer.d/divvy_frames.json COPYONLY)

# Other people's programs may bring an old C++ library of their own, so these use none. Every static
# is initialised by a constant, which the compiler folds only when it optimises.
foreach(target divvy_gate_core divvy_gate divvy_frames)
    target_compile_options(${target} PRIVATE -O2 -fno-exceptions -fno-rtti)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()

foreach(target divvy_gate divvy_frames)
    target_link_libraries(${target} PRIVATE divvy_gate_core)
    target_link_options(${target} PRIVATE
        LINKER:--no-undefined,--as-needed,-z,nodelete,-Bsymbolic
        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    divvy_helper(${target})
endforeach()
