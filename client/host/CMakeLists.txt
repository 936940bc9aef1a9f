divvy_library(divvy_host)
target_link_libraries(divvy_host PUBLIC divvy_model PRIVATE ZLIB::ZLIB)

if(WIN32)
    target_link_libraries(divvy_host PRIVATE divvy_injection iphlpapi ntdll ws2_32)
else()
    target_include_directories(divvy_host PRIVATE ${PROJECT_SOURCE_DIR}/api)
    target_link_libraries(divvy_host PRIVATE PkgConfig::hwloc Threads::Threads)
endif()
