add_library(divvy_doctor STATIC
    doctor.cpp
    trial.cpp)
target_link_libraries(divvy_doctor PUBLIC divvy_gpu divvy_view PRIVATE nlohmann_json::nlohmann_json)
