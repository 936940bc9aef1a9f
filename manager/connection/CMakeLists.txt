add_library(manager_connection STATIC
    calls.cpp
    channel.cpp
    computers.cpp
    config_editor.cpp
    enrolment.cpp
    feed.cpp
    launcher.cpp
    mirror.cpp
    replies.cpp
    session.cpp
    settings_file.cpp)
target_link_libraries(manager_connection PUBLIC divvy_wire Qt6::Network)
target_include_directories(manager_connection PUBLIC ..)
target_compile_definitions(manager_connection PUBLIC QT_NO_KEYWORDS)
