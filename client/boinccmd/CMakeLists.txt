add_library(divvy_boinccmd STATIC
    accounts.cpp
    client_text.cpp
    error_text.cpp
    form.cpp
    host_text.cpp
    orders.cpp
    rpc_client.cpp
    session.cpp
    stock_commands.cpp
    task_text.cpp
    work_text.cpp)
target_link_libraries(divvy_boinccmd PUBLIC divvy_net divvy_wire)
