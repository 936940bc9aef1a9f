add_library(divvy_wire STATIC
    account_file.cpp
    account_manager.cpp
    app_config_file.cpp
    app_info.cpp
    app_messages.cpp
    cc_config.cpp
    ciphers-${os}.cpp
    coproc_info.cpp
    crypto.cpp
    device_report.cpp
    explanation_rpc.cpp
    gpu_history_file.cpp
    gpu_partition.cpp
    gpu_rpc.cpp
    hang_file.cpp
    histories.cpp
    host_info.cpp
    init_data.cpp
    journal.cpp
    learned_file.cpp
    leftovers.cpp
    notices.cpp
    policy_edit.cpp
    preferences.cpp
    project_rpc.cpp
    record_reader.cpp
    records.cpp
    retry_file.cpp
    scheduler_reply.cpp
    scheduler_request.cpp
    schemas.cpp
    settings_reader.cpp
    situation_file.cpp
    slot_gpus.cpp
    state_file.cpp
    status_rpc.cpp
    strict_reader.cpp
    task_rpc.cpp
    transfer_rpc.cpp
    upload.cpp
    xml.cpp
    xml_edit.cpp
    xml_tags.cpp
    xml_writer.cpp)
target_link_libraries(divvy_wire PUBLIC divvy_model PRIVATE pugixml::pugixml)
if(WIN32)
    target_link_libraries(divvy_wire PRIVATE advapi32 bcrypt)
    set_source_files_properties(ciphers-win32.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
    target_link_libraries(divvy_wire PRIVATE OpenSSL::Crypto)
endif()

# The schemas are built in as lists of characters, since MSVC refuses long string literals.
foreach(root app_config app_info cc_config global_preferences)
    set(schema ${PROJECT_SOURCE_DIR}/xml_schemas/${root}.xsd)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
    file(READ ${schema} hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" characters "${hex}")
    string(APPEND schema_arrays "inline constexpr char ${root}_xsd[] = {${characters}};\n")
    string(APPEND schema_texts "{\"${root}\", {${root}_xsd, sizeof ${root}_xsd}},\n")
endforeach()
configure_file(schema_texts.h.in generated/wire/schema_texts.h @ONLY)
target_include_directories(divvy_wire SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
