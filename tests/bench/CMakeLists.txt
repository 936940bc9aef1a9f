add_executable(plan-timer plan_timer.cpp)
target_link_libraries(plan-timer PRIVATE scenario)

add_executable(history-filler history_filler.cpp)
target_link_libraries(history-filler PRIVATE divvy_history)

add_executable(nap nap.c)
