divvy_library(divvy_sim)
target_link_libraries(divvy_sim PUBLIC divvy_plan)
