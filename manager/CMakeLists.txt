option(DIVVY_MOC "Run moc, which only a build that is just linted can do without" ON)
set(CMAKE_AUTOMOC ${DIVVY_MOC})

add_subdirectory(connection)
add_subdirectory(models)
add_subdirectory(views)

add_executable(divvy-manager WIN32 main.cpp)
target_link_libraries(divvy-manager PRIVATE manager_views)
