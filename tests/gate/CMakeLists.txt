find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(divvy-gate-tests
    cost_test.cpp
    dependencies_test.cpp
    desktop_test.cpp
    forecasts_test.cpp
    shares_test.cpp
    stalls_test.cpp
    virtual_clock.cpp
    virtual_driver.cpp
    virtual_gpu.cpp)
target_link_libraries(divvy-gate-tests PRIVATE divvy_pacer GTest::gmock_main rapidcheck)
# The virtual driver runs millions of launches, but the tests compile slowly with more.
target_compile_options(divvy-gate-tests PRIVATE -O1)
add_test(NAME gate COMMAND divvy-gate-tests)
