add_library(divvy_daemon STATIC
    app_session.cpp
    client.cpp
    clock.cpp
    daemon.cpp
    desktop_watch.cpp
    enforcer.cpp
    flags.cpp
    learning.cpp
    log.cpp
    projects.cpp
    renderers-posix.cpp
    rpc_commands.cpp
    rpc_queries.cpp
    rpc_session.cpp
    running_task.cpp
    scheduler_link.cpp
    settings.cpp
    store.cpp
    suspend_cycle.cpp
    task_end.cpp
    task_runner.cpp
    task_start.cpp
    transfers.cpp
    trickles.cpp
    watchdog.cpp)
target_link_libraries(divvy_daemon PUBLIC
    divvy_datadir divvy_gpu divvy_host divvy_net divvy_plan divvy_view divvy_wire)

add_executable(divvy main.cpp)
target_link_libraries(divvy PRIVATE divvy_daemon divvy_demo)
add_dependencies(divvy divvy-keeper divvy-probe divvy_gate divvy-demo-projects)
