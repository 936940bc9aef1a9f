divvy_library(divvy_daemon)
target_link_libraries(divvy_daemon PUBLIC
    divvy_check divvy_gpu divvy_history divvy_host divvy_net divvy_plan divvy_view divvy_wire)
