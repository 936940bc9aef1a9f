set(CMAKE_AUTOMOC ON)
# Qt's headers take longer to compile than any file here.
set(CMAKE_UNITY_BUILD ON)

add_subdirectory(connection)
add_subdirectory(models)
add_subdirectory(views)

add_executable(divvy-manager main.cpp)
target_link_libraries(divvy-manager PRIVATE manager_views)
