#include "host/computer/virtualisers.h"

#include "host/system/win32.h"

namespace divvy {

// BOINC's containers on Windows run inside WSL, which Divvy does not describe to servers.
Virtualisers find_virtualisers(bool wants_virtualbox, bool /*wants_containers*/) {
    if (!wants_virtualbox) return {};
    return {registry_text(HKEY_LOCAL_MACHINE, L"SOFTWARE\\Oracle\\VirtualBox", L"VersionExt")};
}

}  // namespace divvy
