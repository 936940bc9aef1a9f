# The gate is loaded into other people's programs, which may bring an old C++ library of their own.
# So it uses none.
add_library(divvy_pacing STATIC control_page-posix.cpp pacer.cpp)
target_include_directories(divvy_pacing PUBLIC ..)

add_library(divvy_gate MODULE
    opencl_assignment.cpp
    opencl_devices.cpp
    opencl_launches.cpp
    opencl_layer.cpp)
target_link_libraries(divvy_gate PRIVATE divvy_pacing opencl_headers)
target_link_options(divvy_gate PRIVATE
    LINKER:--no-undefined,--as-needed,-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(divvy_gate PROPERTIES LINKER_LANGUAGE C)
divvy_helper(divvy_gate)

foreach(target divvy_pacing divvy_gate)
    target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()
