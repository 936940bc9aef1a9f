// What both ends of a GUI RPC connection agree on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/base/text.h"

namespace divvy {

inline constexpr std::string_view rpc_request_root = "boinc_gui_rpc_request";
inline constexpr std::string_view rpc_reply_root = "boinc_gui_rpc_reply";
inline constexpr const char* rpc_password_file = "gui_rpc_auth.cfg";
inline constexpr const char* rpc_socket_file = "boinc_socket";
inline constexpr const char* package_properties_file = "/etc/boinc-client/config.properties";

// Where a package's client may keep its data. Divvy's service comes first. BOINC's place is given
// by the text of that file; failing that, BOINC 7 looks in the first of the usual two and BOINC 8
// in the second.
inline std::vector<std::string> package_data_dirs(std::string_view properties) {
    constexpr const char* own = "/var/lib/divvy";
    constexpr std::string_view key = "data_dir=";
    for (const std::string& line : split_lines(properties)) {
        if (trim(line).starts_with(key)) return {own, std::string{trim(line).substr(key.size())}};
    }
    return {own, "/var/lib/boinc-client", "/var/lib/boinc"};
}

// The first line of the password file.
inline std::string rpc_password_in(std::string_view file_text) {
    return std::string{trim(file_text.substr(0, file_text.find('\n')))};
}

// The first word of each line of remote_hosts.cfg that is no comment.
inline std::vector<std::string> remote_hosts_in(std::string file_text) {
    std::vector<std::string> hosts;
    for (const std::string& line :
         split_lines(replace_all(std::move(file_text), "\xEF\xBB\xBF", ""))) {
        const std::string_view host = trim(line).substr(0, trim(line).find_first_of("#; \t"));
        if (!host.empty()) hosts.emplace_back(host);
    }
    return hosts;
}

}  // namespace divvy
