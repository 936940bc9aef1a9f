#include "host/data_dir.h"

#include "host/win32.h"

namespace divvy {

std::filesystem::path usual_data_dir() {
    constexpr const wchar_t* stock_key =
        L"SOFTWARE\\Space Sciences Laboratory, U.C. Berkeley\\BOINC Setup";
    std::string folder = registry_text(HKEY_CURRENT_USER, L"Software\\Divvy", L"DataDir");
    if (folder.empty()) folder = registry_text(HKEY_LOCAL_MACHINE, stock_key, L"DATADIR");
    return folder.empty() ? "." : folder;
}

}  // namespace divvy
