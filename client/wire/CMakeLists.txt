add_library(divvy_wire STATIC
    account_file.cpp
    app_info.cpp
    app_messages.cpp
    cc_config.cpp
    crypto.cpp
    device_report.cpp
    gpu_partition.cpp
    gpu_rpc.cpp
    hang_file.cpp
    host_info.cpp
    init_data.cpp
    journal.cpp
    policy_edit.cpp
    preferences.cpp
    record_reader.cpp
    records.cpp
    scheduler_reply.cpp
    scheduler_request.cpp
    settings_reader.cpp
    state_file.cpp
    status_rpc.cpp
    upload.cpp
    xml.cpp
    xml_edit.cpp
    xml_tags.cpp
    xml_writer.cpp)
target_link_libraries(divvy_wire PUBLIC divvy_model PRIVATE pugixml::pugixml OpenSSL::Crypto)
