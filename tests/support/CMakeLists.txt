add_executable(test-app test_app.cpp)
target_link_libraries(test-app PRIVATE libboinc)

add_executable(opencl-load opencl_load.cpp)
target_link_libraries(opencl-load PRIVATE opencl_headers PkgConfig::opencl Threads::Threads)

add_library(test_driver MODULE test_driver.cpp)
target_link_libraries(test_driver PRIVATE opencl_headers)
