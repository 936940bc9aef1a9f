add_library(divvy_sim STATIC
    calendar.cpp
    fair_shares.cpp
    machine.cpp
    meter.cpp
    server.cpp
    sim_host.cpp
    simulate.cpp)
target_link_libraries(divvy_sim PUBLIC divvy_plan)
