find_package(Qt6 REQUIRED COMPONENTS Test)
set(CMAKE_UNITY_BUILD ON)
add_compile_options(-O0)

add_library(manager_probe MODULE probe.cpp)
target_link_libraries(manager_probe PRIVATE Qt6::Charts Qt6::Network Qt6::Test)
set_target_properties(manager_probe PROPERTIES
    AUTOMOC ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/qt/generic)
