add_library(divvy_view STATIC
    explanation_text.cpp
    gpu_text.cpp
    history_text.cpp
    overview_text.cpp
    screen.cpp
    simulation_text.cpp
    style.cpp)
target_link_libraries(divvy_view PUBLIC divvy_model)
