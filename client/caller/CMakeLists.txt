add_library(divvy_caller STATIC rpc_client.cpp)
target_link_libraries(divvy_caller PUBLIC divvy_net divvy_wire)
