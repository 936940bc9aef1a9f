# The API for app authors. It is static, as BOINC apps are sent as single files.
include(CMakePackageConfigHelpers)
include(../../cmake/PkgConfigFile.cmake)

add_library(divvy_app STATIC app.cpp cuda-posix.cpp gate_link-posix.cpp launch_sizes.cpp)
add_library(divvy_opencl STATIC opencl.cpp)
foreach(part app opencl)
    set_target_properties(divvy_${part} PROPERTIES
        EXPORT_NAME ${part} POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    target_include_directories(divvy_${part} PRIVATE ..)
    target_link_libraries(divvy_${part} PUBLIC $<BUILD_INTERFACE:libboinc>)
endforeach()

target_include_directories(divvy_app PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>)
target_link_libraries(divvy_app PUBLIC ${CMAKE_DL_LIBS} $<INSTALL_INTERFACE:Divvy::boinc>)
target_link_libraries(divvy_opencl PUBLIC divvy_app
    "$<BUILD_INTERFACE:opencl_headers;boinc_opencl;PkgConfig::opencl>"
    $<INSTALL_INTERFACE:Divvy::boinc_opencl>)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Divvy)
write_basic_package_version_file(DivvyConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS divvy_app divvy_opencl EXPORT DivvyTargets
    ARCHIVE COMPONENT api INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT DivvyTargets NAMESPACE Divvy:: DESTINATION ${package} COMPONENT api)
install(FILES DivvyConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/DivvyConfigVersion.cmake
    DESTINATION ${package} COMPONENT api)
install(DIRECTORY ../include/ TYPE INCLUDE COMPONENT api)

divvy_pkg_config(divvy api "A BOINC app's share of a GPU"
    "-ldivvy_app -lboinc_api -lboinc -lstdc++ -lm -ldl -lpthread" "")
divvy_pkg_config(divvy-opencl api "A BOINC app's share of a GPU, with OpenCL"
    "-ldivvy_opencl -lboinc_opencl" "divvy OpenCL")
