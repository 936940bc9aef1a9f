#include "cli/password.h"

#include "host/files.h"
#include "model/text.h"
#include "wire/rpc.h"

namespace divvy {
namespace {

// Distributions' packages name their data directory in a file. Failing that, BOINC 7 looks in the
// first of the usual two and BOINC 8 in the second.
std::vector<Path> password_folders() {
    constexpr std::string_view key = "data_dir=";
    const std::string properties = read_file("/etc/boinc-client/config.properties").value_or("");
    for (const std::string& line : split_lines(properties)) {
        if (trim(line).starts_with(key)) return {".", trim(line).substr(key.size())};
    }
    return {".", "/var/lib/boinc-client", "/var/lib/boinc"};
}

}  // namespace

RpcTarget with_password(RpcTarget target) {
    if (target.password) return target;
    for (const Path& folder : password_folders()) {
        if (!path_exists(folder / rpc_password_file)) continue;
        if (const Result<std::string> text = read_file(folder / rpc_password_file))
            target.password = rpc_password_in(*text);
        break;
    }
    return target;
}

}  // namespace divvy
