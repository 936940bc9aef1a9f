add_executable(plan-timer plan_timer.cpp)
target_link_libraries(plan-timer PRIVATE scenario)

add_executable(nap nap.c)
