add_library(divvy_demo STATIC
    demo.cpp
    demo_dir.cpp
    demo_projects.cpp
    live_view.cpp)
target_link_libraries(divvy_demo PUBLIC divvy_daemon)
