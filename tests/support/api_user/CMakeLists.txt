# An app author's project, which the tests build against the installed API.
cmake_minimum_required(VERSION 3.16)
project(ApiUser C CXX)
find_package(Divvy 0.1 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(probe probe.c)
target_link_libraries(probe PRIVATE Divvy::opencl ${CMAKE_DL_LIBS})

add_executable(ranges ranges.cpp)
target_link_libraries(ranges PRIVATE Divvy::app)
