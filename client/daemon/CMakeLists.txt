add_library(divvy_daemon STATIC
    app_session.cpp
    client.cpp
    clock.cpp
    daemon.cpp
    desktop_watch.cpp
    device_watch.cpp
    disk_watch.cpp
    download_check.cpp
    early_uploads.cpp
    enforcer.cpp
    flags.cpp
    learning.cpp
    load_watch.cpp
    log.cpp
    manager_link.cpp
    membership.cpp
    news_desk.cpp
    projects.cpp
    proxy.cpp
    renderers-posix.cpp
    request_facts.cpp
    rpc_access.cpp
    rpc_commands.cpp
    rpc_files.cpp
    rpc_projects.cpp
    rpc_queries.cpp
    rpc_session.cpp
    running_task.cpp
    scheduler_link.cpp
    settings.cpp
    slot_work.cpp
    status_views.cpp
    store.cpp
    subscriptions.cpp
    survey.cpp
    suspend_cycle.cpp
    task_end.cpp
    task_runner.cpp
    task_start.cpp
    transfers.cpp
    trickles.cpp
    watchdog.cpp
    web_calls.cpp)
target_link_libraries(divvy_daemon PUBLIC
    divvy_datadir divvy_gpu divvy_host divvy_net divvy_plan divvy_view divvy_wire)

add_executable(divvy main.cpp)
target_link_libraries(divvy PRIVATE divvy_daemon divvy_demo)
add_dependencies(divvy divvy-idle divvy-keeper divvy-probe divvy_gate divvy-demo-projects)
