add_library(divvy_view STATIC
    gpu_text.cpp
    style.cpp)
target_link_libraries(divvy_view PUBLIC divvy_model)
