add_library(divvy_cli STATIC
    command_line.cpp
    gpu_json.cpp
    plan_json.cpp
    simulate_command.cpp
    timeline_svg.cpp)
target_link_libraries(divvy_cli PUBLIC divvy_caller divvy_host divvy_net divvy_view divvy_wire
    PRIVATE divvy_datadir divvy_gpu divvy_sim nlohmann_json::nlohmann_json)

add_executable(divvycmd main.cpp)
target_link_libraries(divvycmd PRIVATE divvy_cli divvy_doctor)
add_dependencies(divvycmd divvy-probe divvy_gate)

add_executable(divvy-run run_main.cpp)
target_link_libraries(divvy-run PRIVATE divvy_gate_core divvy_host)
add_dependencies(divvy-run divvy_frames)
