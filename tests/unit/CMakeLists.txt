add_library(scenario STATIC scenario.cpp)
target_include_directories(scenario INTERFACE .)
target_link_libraries(scenario PUBLIC divvy_plan divvy_wire)

add_executable(divvy-unit-tests
    accounting_test.cpp
    app_config_test.cpp
    app_info_test.cpp
    cards_test.cpp
    cc_config_test.cpp
    command_line_test.cpp
    cpu_allowance_test.cpp
    cpus_test.cpp
    deadlines_test.cpp
    desktop_test.cpp
    estimates_test.cpp
    fallback_test.cpp
    fetch_test.cpp
    files_test.cpp
    fp64_test.cpp
    gpu_choice_test.cpp
    gpu_text_test.cpp
    launch_test.cpp
    leftovers_test.cpp
    mechanism_test.cpp
    names_test.cpp
    percentages_test.cpp
    pinning_test.cpp
    policy_edit_test.cpp
    preferences_test.cpp
    real_files_test.cpp
    reserve_test.cpp
    scheduler_test.cpp
    slider_test.cpp
    split_test.cpp
    stated_needs_test.cpp
    stored_state_test.cpp
    suspects_test.cpp
    time_slices_test.cpp
    turns_test.cpp
    verdict_test.cpp
    watchdog_test.cpp)
target_link_libraries(divvy-unit-tests PRIVATE scenario divvy_cli divvy_daemon GTest::gmock_main)

# RapidCheck, the demo and the API have no Windows build.
if(NOT WIN32)
    find_package(GTest REQUIRED)
    find_package(rapidcheck REQUIRED)
    target_sources(divvy-unit-tests PRIVATE
        demo_sciences_test.cpp
        desktop_senses_test.cpp
        histories.cpp
        launch_sizes_test.cpp
        plan_properties_test.cpp)
    target_link_libraries(divvy-unit-tests PRIVATE demo_projects divvy_app rapidcheck)
endif()

target_compile_definitions(divvy-unit-tests PRIVATE SHARED_FILES="${PROJECT_SOURCE_DIR}/../shared")
# Tests compile in half the time without optimisation.
target_compile_options(divvy-unit-tests PRIVATE -O0)
add_test(NAME unit COMMAND divvy-unit-tests)
