add_executable(divvy-keeper keeper_main.cpp)
target_link_libraries(divvy-keeper PRIVATE divvy_host divvy_wire)
divvy_helper(divvy-keeper)
# One starts for each task, so it loads few libraries.
if(NOT WIN32 AND NOT DIVVY_SANITIZE)
    target_sources(divvy-keeper PRIVATE keeper_format.cpp)
    set_source_files_properties(keeper_format.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)
    target_link_options(divvy-keeper PRIVATE -static-libstdc++ -static-libgcc)
endif()

add_executable(divvy-probe probe_main.cpp)
target_link_libraries(divvy-probe PRIVATE divvy_gpu divvy_wire)
divvy_helper(divvy-probe)

add_executable(divvy-sensors sensors_main.cpp)
add_executable(divvy-gpu-use gpu_use_main.cpp gpu_use_service-${os}.cpp)
foreach(helper divvy-sensors divvy-gpu-use)
    target_link_libraries(${helper} PRIVATE divvy_sensors Threads::Threads)
    divvy_helper(${helper})
endforeach()

if(NOT WIN32)
    add_executable(divvy-idle idle_main.cpp idle_sources-posix.cpp)
    target_link_libraries(divvy-idle PRIVATE divvy_host PkgConfig::desktop Threads::Threads)
    divvy_helper(divvy-idle)

    configure_file(divvy-mps ${PROJECT_BINARY_DIR}/lib/divvy/divvy-mps COPYONLY)
endif()
