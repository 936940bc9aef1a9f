add_library(divvy_state STATIC
    account_manager.cpp
    clock_jumps.cpp
    file_transitions.cpp
    gpu/fallback.cpp
    gpu/fp64.cpp
    gpu/gpu_history.cpp
    gpu/hang_finder.cpp
    gpu/hangs.cpp
    gpu/suspects.cpp
    gpu_check.cpp
    lifecycle.cpp
    new_work.cpp
    project_events.cpp
    repair.cpp
    rules/accounting.cpp
    rules/estimates.cpp
    rules/exit_outcome.cpp
    rules/traffic.cpp
    task_ending.cpp
    task_running.cpp
    task_transitions.cpp)
target_link_libraries(divvy_state PUBLIC divvy_model)
