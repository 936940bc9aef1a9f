add_library(divvy_datadir STATIC
    project_files.cpp
    snapshot.cpp)
target_link_libraries(divvy_datadir PUBLIC divvy_host divvy_plan divvy_wire)

add_library(divvy_check STATIC
    check.cpp
    file_kinds.cpp
    understood.cpp
    understood_config.cpp
    working_settings.cpp)
target_link_libraries(divvy_check PUBLIC divvy_datadir)
