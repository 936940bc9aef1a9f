divvy_library(divvy_history)
target_link_libraries(divvy_history PUBLIC divvy_host divvy_state PRIVATE SQLite::SQLite3)
