#include "host/computer/host_facts.h"

#include <array>

#include "host/computer/cpu_allowance.h"
#include "host/computer/cpu_identity-win32.h"
#include "host/system/win32.h"

// This needs windows.h first.
#include <iphlpapi.h>

namespace divvy {
namespace {

// Looking up the host's name could take long, so this goes by its interfaces.
std::string own_address() {
    std::vector<MIB_IPADDRTABLE> room(64);
    auto size = static_cast<ULONG>(room.size() * sizeof room[0]);
    if (GetIpAddrTable(room.data(), &size, FALSE) != NO_ERROR) return {};
    std::string text;
    for (const MIB_IPADDRROW& row : std::span{room[0].table, room[0].dwNumEntries}) {
        if (row.dwAddr == 0) continue;
        text = inet_ntoa({.S_un{.S_addr = row.dwAddr}});
        if (!text.starts_with("127.")) break;
    }
    return text;
}

// Servers read the version from the brackets.
void read_system(Host& host) {
    constexpr DWORD first_build_of_11 = 22000;
    host.platform = "windows_x86_64";
    host.other_platforms = {"windows_intelx86"};
    std::array<wchar_t, 256> name{};
    DWORD size = name.size();
    GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
    host.name = narrow(name.data());
    host.address = own_address();

    OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
    ntdll_function<LONG(OSVERSIONINFOW*)>("RtlGetVersion")(&version);
    host.os_name =
        fmt::format("Microsoft Windows {}",
                    version.dwBuildNumber >= first_build_of_11 ? 11 : version.dwMajorVersion);
    host.os_version = fmt::format("x64 Edition, ({:02}.{:02}.{:04}.00)", version.dwMajorVersion,
                                  version.dwMinorVersion, version.dwBuildNumber);
    host.utc_offset = utc_offset();
}

Bytes bytes_of(ULONGLONG count) {
    return {static_cast<std::int64_t>(count)};
}

}  // namespace

int utc_offset() {
    TIME_ZONE_INFORMATION zone{};
    const bool is_summer = GetTimeZoneInformation(&zone) == TIME_ZONE_ID_DAYLIGHT;
    return -60 * static_cast<int>(zone.Bias + (is_summer ? zone.DaylightBias : zone.StandardBias));
}

void refresh_host(Host& host, const Path& data_dir) {
    read_system(host);
    read_processor(host);
    host.cpus = allowed_cpus(host.topology, {});
    MEMORYSTATUSEX memory{.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    host.memory = bytes_of(memory.ullTotalPhys);
    host.swap = bytes_of(memory.ullTotalPageFile);
    ULARGE_INTEGER room{};
    ULARGE_INTEGER total{};
    if (GetDiskFreeSpaceExW(data_dir.c_str(), &room, &total, nullptr) == 0) return;
    host.disk_total = bytes_of(total.QuadPart);
    host.disk_free = bytes_of(room.QuadPart);
}

}  // namespace divvy
