add_library(divvy_cli STATIC
    check_command.cpp
    client_commands.cpp
    command_line.cpp
    help.cpp
    option_values.cpp
    output/check_text.cpp
    output/gpu_json.cpp
    output/plan_json.cpp
    output/report_json.cpp
    output/timeline_svg.cpp
    overview_query.cpp
    password.cpp
    simulate_command.cpp
    top_command.cpp
    vocabulary.cpp)
target_link_libraries(divvy_cli PUBLIC divvy_boinccmd divvy_host divvy_view
    PRIVATE divvy_check divvy_gpu divvy_sim nlohmann_json::nlohmann_json)

add_executable(divvycmd main.cpp)
target_link_libraries(divvycmd PRIVATE divvy_cli divvy_doctor)
add_dependencies(divvycmd divvy-probe divvy_gate)

add_executable(divvy-run run/run_hooks-${os}.cpp run/run_main.cpp)
target_link_libraries(divvy-run PRIVATE divvy_gate_core divvy_host)
add_dependencies(divvy-run divvy_frames)
