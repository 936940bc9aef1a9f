add_library(divvy_host STATIC
    affinity-${os}.cpp
    app_channels.cpp
    app_channels-${os}.cpp
    app_process.cpp
    child_process.cpp
    child_process-${os}.cpp
    cpu_allowance.cpp
    cpu_benchmark.cpp
    data_dir-${os}.cpp
    descriptor-${os}.cpp
    desktop_session-${os}.cpp
    files.cpp
    files-${os}.cpp
    host_facts-${os}.cpp
    keeper-${os}.cpp
    memory-${os}.cpp
    packing.cpp
    power-${os}.cpp
    process_table.cpp
    process_table-${os}.cpp
    slot.cpp
    strays-${os}.cpp
    terminal-${os}.cpp
    topology-${os}.cpp
    user_input-${os}.cpp
    virtualisers-${os}.cpp)
target_link_libraries(divvy_host PUBLIC divvy_model PRIVATE ZLIB::ZLIB)

if(WIN32)
    target_sources(divvy_host PRIVATE cpu_identity-win32.cpp spawn-win32.cpp win32.cpp)
    target_link_libraries(divvy_host PRIVATE divvy_injection iphlpapi ntdll ws2_32)
else()
    target_link_libraries(divvy_host PRIVATE PkgConfig::hwloc)
endif()
