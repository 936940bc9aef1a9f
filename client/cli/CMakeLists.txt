divvy_library(divvy_cli "^run/" "^main.cpp")
target_link_libraries(divvy_cli PUBLIC divvy_boinccmd divvy_host divvy_view
    PRIVATE divvy_check divvy_gpu divvy_sim nlohmann_json::nlohmann_json)

add_executable(divvycmd main.cpp)
target_link_libraries(divvycmd PRIVATE divvy_cli divvy_doctor)
add_dependencies(divvycmd divvy-probe divvy_gate)

add_executable(divvy-run run/run_hooks-${os}.cpp run/run_main.cpp)
target_link_libraries(divvy-run PRIVATE divvy_gate_core divvy_host)
add_dependencies(divvy-run divvy_frames)
