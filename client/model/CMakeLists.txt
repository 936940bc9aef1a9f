divvy_library(divvy_model)
target_link_libraries(divvy_model PUBLIC fmt::fmt tl::expected)
target_include_directories(divvy_model PUBLIC ..)
target_compile_definitions(divvy_model PUBLIC DIVVY_VERSION="${PROJECT_VERSION}")
