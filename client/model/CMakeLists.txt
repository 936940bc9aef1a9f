add_library(divvy_model STATIC
    app.cpp
    app_config.cpp
    gpu.cpp
    names.cpp
    notice.cpp
    policy.cpp
    project.cpp
    refrain.cpp
    state.cpp
    text.cpp
    wait.cpp)
target_link_libraries(divvy_model PUBLIC fmt::fmt tl::expected)
target_include_directories(divvy_model PUBLIC ..)
target_compile_definitions(divvy_model PUBLIC DIVVY_VERSION="${PROJECT_VERSION}")
