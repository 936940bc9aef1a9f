add_library(divvy_cli STATIC
    check_command.cpp
    check_text.cpp
    client_commands.cpp
    command_line.cpp
    gpu_json.cpp
    help.cpp
    option_values.cpp
    overview_query.cpp
    password.cpp
    plan_json.cpp
    report_json.cpp
    simulate_command.cpp
    timeline_svg.cpp
    top_command.cpp
    vocabulary.cpp)
target_link_libraries(divvy_cli PUBLIC divvy_boinccmd divvy_caller divvy_host divvy_view
    PRIVATE divvy_check divvy_gpu divvy_sim nlohmann_json::nlohmann_json)

add_executable(divvycmd main.cpp)
target_link_libraries(divvycmd PRIVATE divvy_cli divvy_doctor)
add_dependencies(divvycmd divvy-probe divvy_gate)

add_executable(divvy-run run_hooks-${os}.cpp run_main.cpp)
target_link_libraries(divvy-run PRIVATE divvy_gate_core divvy_host)
add_dependencies(divvy-run divvy_frames)
