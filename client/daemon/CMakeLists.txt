divvy_library(divvy_daemon)
target_link_libraries(divvy_daemon PUBLIC
    divvy_datadir divvy_gpu divvy_host divvy_net divvy_plan divvy_view divvy_wire)
