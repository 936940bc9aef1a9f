# Third-party libraries. scripts/setup installs all of them.

include(${CMAKE_CURRENT_LIST_DIR}/FormatLibraries.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Vulkan REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(desktop REQUIRED IMPORTED_TARGET libsystemd xcb xcb-screensaver)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

# FindOpenCL would prefer a CUDA toolkit's loader, which ignores layers.
pkg_check_modules(opencl REQUIRED IMPORTED_TARGET OpenCL)
add_library(opencl_headers INTERFACE)
target_include_directories(opencl_headers SYSTEM INTERFACE ${opencl_INCLUDE_DIRS})
target_compile_definitions(opencl_headers INTERFACE
    CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)

# libboinc is under the LGPL, and Debian's static copy does not link: use the shared one.
find_path(BOINC_INCLUDE_DIR boinc_api.h PATH_SUFFIXES boinc REQUIRED)
add_library(libboinc INTERFACE)
target_include_directories(libboinc SYSTEM INTERFACE ${BOINC_INCLUDE_DIR} ${BOINC_INCLUDE_DIR}/lib)
target_link_libraries(libboinc INTERFACE boinc_api boinc Threads::Threads)

# Only the demo's CUDA app and some tests need the toolkit. The client and the gate never do.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 17)
endif()
