add_library(science_app STATIC compute.cpp science_app.cpp)
target_link_libraries(science_app PUBLIC opencl_headers PkgConfig::opencl PRIVATE boinc_opencl libboinc)

foreach(app primes orbits heat)
    add_executable(demo-${app} ${app}.cpp)
    target_link_libraries(demo-${app} PRIVATE science_app)
    divvy_helper(demo-${app})
endforeach()
