#include "host/system/data_dir.h"

#include "host/system/win32.h"

namespace divvy {

std::filesystem::path usual_data_dir() {
    std::string folder = registry_text(HKEY_CURRENT_USER, L"Software\\Divvy", L"DataDir");
    if (folder.empty()) folder = stock_data_dir();
    return folder.empty() ? "." : folder;
}

}  // namespace divvy
