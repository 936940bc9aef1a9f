add_executable(opencl-cases
    callbacks.cpp
    devices.cpp
    errors.cpp
    lifetimes.cpp
    loads.cpp
    main.cpp
    rig.cpp
    user_events.cpp)
target_link_libraries(opencl-cases PRIVATE divvy_gate_core PkgConfig::opencl Threads::Threads)

add_library(observer MODULE observer.cpp)
target_link_libraries(observer PRIVATE opencl_headers)
# Otherwise its own call of clInitLayer would reach that of a preloaded gate.
target_link_options(observer PRIVATE LINKER:-Bsymbolic)

add_executable(own-loaders own_loaders.cpp)
target_link_libraries(own-loaders PRIVATE opencl_headers)

add_executable(start-child start_child.cpp)
