# Gives Divvy::app, and Divvy::opencl where OpenCL and BOINC's library for it are installed. Both
# bring libboinc with them; CMAKE_PREFIX_PATH may lead to a build of your own.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_package(OpenCL QUIET)
find_path(BOINC_INCLUDE_DIR boinc_api.h PATH_SUFFIXES boinc)
find_library(BOINC_LIBRARY boinc)
find_library(BOINC_API_LIBRARY boinc_api)
find_library(BOINC_OPENCL_LIBRARY boinc_opencl)

if(NOT (BOINC_INCLUDE_DIR AND BOINC_LIBRARY AND BOINC_API_LIBRARY))
    set(Divvy_FOUND FALSE)
    set(Divvy_NOT_FOUND_MESSAGE "Divvy's API needs libboinc (Debian: libboinc-app-dev)")
    return()
endif()

if(NOT TARGET Divvy::boinc)
    add_library(Divvy::boinc INTERFACE IMPORTED)
    target_include_directories(Divvy::boinc INTERFACE ${BOINC_INCLUDE_DIR})
    # A project in C alone would not link the C++ library that these need.
    target_link_libraries(Divvy::boinc INTERFACE
        ${BOINC_API_LIBRARY} ${BOINC_LIBRARY} Threads::Threads stdc++ m)
endif()
if(OpenCL_FOUND AND BOINC_OPENCL_LIBRARY AND NOT TARGET Divvy::boinc_opencl)
    add_library(Divvy::boinc_opencl INTERFACE IMPORTED)
    target_link_libraries(Divvy::boinc_opencl INTERFACE
        ${BOINC_OPENCL_LIBRARY} OpenCL::OpenCL Divvy::boinc)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/DivvyTargets.cmake)
