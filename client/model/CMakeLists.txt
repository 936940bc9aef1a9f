add_library(divvy_model STATIC
    base/names.cpp
    base/text.cpp
    config/gpu.cpp
    config/mechanism.cpp
    config/option.cpp
    config/policy.cpp
    config/timetable.cpp
    plan/no_fetch_reason.cpp
    plan/wait.cpp
    state/app.cpp
    state/app_config.cpp
    state/notice.cpp
    state/project.cpp
    state/state.cpp)
target_link_libraries(divvy_model PUBLIC fmt::fmt tl::expected)
target_include_directories(divvy_model PUBLIC ..)
target_compile_definitions(divvy_model PUBLIC DIVVY_VERSION="${PROJECT_VERSION}")
