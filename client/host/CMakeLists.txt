add_library(divvy_host STATIC
    app/app_channels-${os}.cpp
    app/app_channels.cpp
    app/app_process.cpp
    app/keeper-${os}.cpp
    app/slot.cpp
    computer/cpu_allowance.cpp
    computer/cpu_benchmark.cpp
    computer/desktop_session-${os}.cpp
    computer/host_facts-${os}.cpp
    process/terminal-${os}.cpp
    computer/topology-${os}.cpp
    computer/user_input-${os}.cpp
    process/child_process-${os}.cpp
    process/child_process.cpp
    process/process_table-${os}.cpp
    process/process_table.cpp
    system/files-${os}.cpp
    system/files.cpp
    system/memory-${os}.cpp
    system/packing.cpp)
target_link_libraries(divvy_host PUBLIC divvy_model PRIVATE ZLIB::ZLIB)

if(WIN32)
    target_sources(divvy_host PRIVATE process/spawn-win32.cpp system/win32.cpp)
    target_link_libraries(divvy_host PRIVATE divvy_injection iphlpapi ntdll ws2_32)
else()
    target_link_libraries(divvy_host PRIVATE PkgConfig::hwloc)
endif()
