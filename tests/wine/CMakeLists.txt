add_executable(windows-app app.cpp)
add_executable(hold-mutex hold_mutex.cpp)
add_executable(press-key press_key.cpp)
add_subdirectory(gate)
