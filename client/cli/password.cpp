#include "cli/password.h"

#include "host/system/data_dir.h"
#include "host/system/files.h"
#include "wire/gui_rpc/rpc.h"

namespace divvy {

RpcTarget with_password(RpcTarget target) {
    if (target.password) return target;
    std::vector<std::string> folders =
        package_data_dirs(read_file(package_properties_file).value_or(""));
    folders.insert(folders.begin(), {".", usual_data_dir().string()});
    for (const Path folder : folders) {
        if (!path_exists(folder / rpc_password_file)) continue;
        if (const Result<std::string> text = read_file(folder / rpc_password_file))
            target.password = rpc_password_in(*text);
        break;
    }
    return target;
}

}  // namespace divvy
