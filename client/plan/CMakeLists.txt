add_library(divvy_plan STATIC
    accounting.cpp
    candidates.cpp
    cpus.cpp
    desktop.cpp
    fetch.cpp
    gpu_choice.cpp
    gpu_report.cpp
    launch.cpp
    lifecycle.cpp
    make_plan.cpp
    mechanism.cpp
    new_work.cpp
    reconcile.cpp
    seating.cpp
    slices.cpp
    turns.cpp
    verdict.cpp
    watchdog.cpp)
target_link_libraries(divvy_plan PUBLIC divvy_model)
