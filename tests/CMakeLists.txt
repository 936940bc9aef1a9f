set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(bench)
if(DIVVY_MANAGER)
    add_subdirectory(manager)
endif()
