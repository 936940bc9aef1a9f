add_library(divvy_view STATIC
    explanation_text.cpp
    gpu_text.cpp
    simulation_text.cpp
    style.cpp)
target_link_libraries(divvy_view PUBLIC divvy_model)
