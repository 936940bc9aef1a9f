cmake_minimum_required(VERSION 3.25)
project(Divvy VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Conventions.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(api)
add_subdirectory(client)
add_subdirectory(sched_plugin)

option(DIVVY_MANAGER "Build the graphical manager, which needs Qt" ON)
if(DIVVY_MANAGER)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Charts Network Widgets)
    add_subdirectory(manager)
endif()

option(DIVVY_TESTS "Build the tests" ON)
if(DIVVY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
