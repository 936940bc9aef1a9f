add_executable(divvy-keeper keeper_main.cpp)
target_link_libraries(divvy-keeper PRIVATE divvy_host divvy_wire)
divvy_helper(divvy-keeper)

add_executable(divvy-probe probe_main.cpp)
target_link_libraries(divvy-probe PRIVATE divvy_gpu divvy_wire)
divvy_helper(divvy-probe)

if(NOT WIN32)
    add_executable(divvy-idle idle_main.cpp idle_sources-posix.cpp)
    target_link_libraries(divvy-idle PRIVATE divvy_host PkgConfig::desktop Threads::Threads)
    divvy_helper(divvy-idle)

    configure_file(divvy-mps ${PROJECT_BINARY_DIR}/lib/divvy/divvy-mps COPYONLY)
endif()
