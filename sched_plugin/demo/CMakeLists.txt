add_library(demo_projects STATIC
    ledger.cpp
    project.cpp
    scheduler.cpp
    sciences.cpp
    signer.cpp
    upload_handler.cpp)
target_include_directories(demo_projects PUBLIC .)
target_link_libraries(demo_projects PUBLIC fmt::fmt OpenSSL::Crypto PRIVATE pugixml::pugixml)

add_executable(divvy-demo-projects main.cpp)
target_link_libraries(divvy-demo-projects PRIVATE demo_projects PkgConfig::httplib Threads::Threads)
add_dependencies(divvy-demo-projects demo-primes demo-orbits demo-heat)
divvy_helper(divvy-demo-projects)
