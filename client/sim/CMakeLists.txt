add_library(divvy_sim STATIC
    calendar.cpp
    fair_shares.cpp
    machine.cpp
    meter.cpp
    server.cpp
    simulate.cpp
    stage.cpp)
target_link_libraries(divvy_sim PUBLIC divvy_plan)
