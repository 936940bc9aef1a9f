add_library(divvy_state STATIC
    account_manager.cpp
    rules/accounting.cpp
    clock_jumps.cpp
    rules/estimates.cpp
    rules/exit_outcome.cpp
    gpu/fallback.cpp
    gpu/fp64.cpp
    gpu/gpu_history.cpp
    gpu/hangs.cpp
    gpu/suspects.cpp
    lifecycle.cpp
    new_work.cpp
    repair.cpp
    rules/stalls.cpp
    rules/traffic.cpp)
target_link_libraries(divvy_state PUBLIC divvy_model)
