add_library(divvy_wire STATIC
    app/app_messages.cpp
    app/device_report.cpp
    app/init_data.cpp
    config/app_config_file.cpp
    config/app_info.cpp
    config/cc_config.cpp
    config/gpu_partition.cpp
    config/policy_edit.cpp
    config/preferences.cpp
    config/schemas.cpp
    config/settings_reader.cpp
    config/situation_file.cpp
    config/unparsed_elements.cpp
    gui_rpc/explanation_rpc.cpp
    gui_rpc/gpu_rpc.cpp
    gui_rpc/project_rpc.cpp
    gui_rpc/status_rpc.cpp
    gui_rpc/task_rpc.cpp
    gui_rpc/transfer_rpc.cpp
    records/ciphers-${os}.cpp
    records/crypto.cpp
    records/histories.cpp
    records/host_info.cpp
    records/notices.cpp
    records/records.cpp
    server/account_manager.cpp
    server/scheduler_reply.cpp
    server/scheduler_request.cpp
    server/upload.cpp
    state/account_file.cpp
    state/coproc_info.cpp
    state/gpu_history_file.cpp
    state/hang_file.cpp
    state/journal.cpp
    state/learned_file.cpp
    state/retry_file.cpp
    state/slot_gpus.cpp
    state/state_file.cpp
    xml/record_reader.cpp
    xml/xml.cpp
    xml/xml_edit.cpp
    xml/xml_tags.cpp
    xml/xml_writer.cpp)
target_link_libraries(divvy_wire PUBLIC divvy_model PRIVATE pugixml::pugixml)
if(WIN32)
    target_link_libraries(divvy_wire PRIVATE advapi32 bcrypt)
    set_source_files_properties(records/ciphers-win32.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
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
configure_file(config/schema_texts.h.in generated/wire/config/schema_texts.h @ONLY)
target_include_directories(divvy_wire SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
