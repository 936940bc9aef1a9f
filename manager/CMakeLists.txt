set(CMAKE_AUTOMOC ON)

add_subdirectory(connection)
add_subdirectory(models)
add_subdirectory(views)

add_executable(divvy-manager main.cpp)
target_link_libraries(divvy-manager PRIVATE manager_views)
