#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <string_view>

#include "gate/imports.h"
#include "gate/injection.h"
#include "gate/offspring.h"
#include "gate/win32.h"

namespace divvy::gate {
namespace {

using CreateUserProcess = LONG(HANDLE* process, HANDLE* thread, ULONG, ULONG, void*, void*, ULONG,
                               ULONG, void*, void*, void*);

constexpr DWORD longest_path = 1024;

struct Heritage {
    CreateUserProcess* create = nullptr;
    std::array<wchar_t, longest_path> library{};
    std::array<wchar_t, 4096> settings{};
    std::size_t settings_size = 0;
};

Heritage& heritage() {
    static constinit Heritage only;
    return only;
}

// BOINC's wrapper gives a program that has any variables of its own no others. So a child gets ours
// from outside, after its C library may have made a copy of the environment.
void note_settings() {
    constexpr std::wstring_view prefix = L"DIVVY_GATE_";
    Heritage& own = heritage();
    wchar_t* const all = GetEnvironmentStringsW();
    if (all == nullptr) return;
    for (const wchar_t* each = all; *each != 0; each += std::wcslen(each) + 1) {
        const std::size_t size = std::wcslen(each) + 1;
        if (std::wcsncmp(each, prefix.data(), prefix.size()) != 0 ||
            std::wcschr(each, L'=') == nullptr || own.settings_size + size > own.settings.size()) {
            continue;
        }
        wchar_t* const copy = &own.settings[own.settings_size];
        std::copy_n(each, size, copy);
        _wputenv(copy);
        *std::wcschr(copy, L'=') = 0;
        own.settings_size += size;
    }
    FreeEnvironmentStringsW(all);
}

// Every way to start a program ends in this call, which leaves the first thread suspended.
template <class... Rest>
LONG create_child(HANDLE* process, HANDLE* thread, Rest... rest) {
    const Heritage& own = heritage();
    const LONG status = own.create(process, thread, rest...);
    if (status != 0) return status;
    set_variables_in(*process, *thread, {own.settings.data(), own.settings_size});
    inject(*process, *thread, own.library.data());
    return status;
}

}  // namespace

void follow_into_children(void* own_module) {
    Heritage& own = heritage();
    note_settings();
    GetModuleFileNameW(static_cast<HMODULE>(own_module), own.library.data(), longest_path);
    replace_imports(GetModuleHandleW(L"kernelbase.dll"), [&](const char* name, void* found) {
        if (std::strcmp(name, "NtCreateUserProcess") != 0) return found;
        own.create = reinterpret_cast<CreateUserProcess*>(found);
        return reinterpret_cast<void*>(static_cast<CreateUserProcess*>(create_child));
    });
}

}  // namespace divvy::gate
