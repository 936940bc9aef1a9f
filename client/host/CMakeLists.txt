add_library(divvy_host STATIC
    affinity-posix.cpp
    app_channels-posix.cpp
    app_process.cpp
    child_process-posix.cpp
    cpu_allowance-posix.cpp
    cpu_benchmark-posix.cpp
    desktop_session.cpp
    files-posix.cpp
    host_facts-posix.cpp
    keeper-posix.cpp
    memory-posix.cpp
    power-posix.cpp
    process_table-posix.cpp
    slot.cpp
    strays-posix.cpp
    terminal-posix.cpp
    user_input-posix.cpp
    virtualisers-posix.cpp)
target_link_libraries(divvy_host PUBLIC divvy_model PRIVATE PkgConfig::hwloc ZLIB::ZLIB)
