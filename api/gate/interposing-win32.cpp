// Windows has no preloading. Once this library is in a process, it rewrites the imports of each of
// the program's modules, GetProcAddress among them. The system's modules, and so the drivers, keep
// theirs.
#include <array>
#include <cstring>
#include <cwchar>

#include "gate/imports.h"
#include "gate/interposing.h"
#include "gate/offspring.h"
#include "gate/win32.h"

#include <psapi.h>
#include <winternl.h>

namespace divvy::gate {
namespace {

struct LoadNotice {
    ULONG flags;
    const UNICODE_STRING* path;
    const UNICODE_STRING* name;
    void* module;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the name is Windows'
extern "C" NTSTATUS NTAPI LdrRegisterDllNotification(ULONG, void (*)(ULONG, const void*, void*),
                                                     void*, void**);

namespace {

using GetAddress = void*(void*, const char*);

struct Interposer {
    void* own_module = nullptr;
    // As it was when this library was loaded: another that came later may rewrite our imports too.
    GetAddress* next = nullptr;
    std::array<wchar_t, MAX_PATH> system_folder{};
};

Interposer& interposer() {
    static constinit Interposer only;
    return only;
}

void* get_address(void* module, const char* name);

void* replacement_for(const char* name, void* found) {
    if (std::strcmp(name, "GetProcAddress") == 0) return reinterpret_cast<void*>(get_address);
    return may_stand_in_for(name) ? stand_in_for(name, found) : found;
}

void* get_address(void* module, const char* name) {
    void* const found = interposer().next(module, name);
    return found == nullptr || IS_INTRESOURCE(name) ? found : replacement_for(name, found);
}

void interpose_in(void* module, const wchar_t* path) {
    const Interposer& self = interposer();
    const wchar_t* const system = self.system_folder.data();
    if (module == self.own_module || _wcsnicmp(path, system, std::wcslen(system)) == 0) return;
    replace_imports(module,
                    [](const char* name, void* found) { return replacement_for(name, found); });
}

// From Windows 8 on this comes once the module's imports are bound, and before any of its code
// runs.
void on_module_event(ULONG reason, const void* details, void* /*context*/) {
    constexpr ULONG loaded = 1;
    const auto& notice = *static_cast<const LoadNotice*>(details);
    if (reason == loaded) interpose_in(notice.module, notice.path->Buffer);
}

void interpose_in_loaded_modules() {
    std::array<HMODULE, 1024> modules{};
    DWORD size = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &size);
    for (HMODULE module : modules) {
        std::array<wchar_t, MAX_PATH> path{};
        if (module == nullptr) break;
        GetModuleFileNameW(module, path.data(), path.size());
        interpose_in(module, path.data());
    }
}

void move_in(HMODULE own_module) {
    Interposer& self = interposer();
    self.own_module = own_module;
    self.next = reinterpret_cast<GetAddress*>(reinterpret_cast<void*>(&GetProcAddress));
    GetSystemDirectoryW(self.system_folder.data(), MAX_PATH);
    // Other modules will hold addresses in this one, so it may never be unloaded.
    keep_loaded(own_module);

    follow_into_children(own_module);
    void* registration = nullptr;
    LdrRegisterDllNotification(0, on_module_event, nullptr, &registration);
    interpose_in_loaded_modules();
}

}  // namespace

void* real_lookup(void* handle, const char* name) {
    return interposer().next(handle, name);
}

// GetProcAddress might start a library that is still being loaded.
bool is_function_of(const char* library, const char* /*name*/, void* found) {
    void* const module = GetModuleHandleA(library);
    return module != nullptr && module == module_at(found);
}

void keep_loaded(const void* address) {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       static_cast<const wchar_t*>(address), &module);
}

}  // namespace divvy::gate

// NOLINTNEXTLINE(readability-identifier-naming): the name is Windows'
extern "C" BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void* /*reserved*/) {
    if (reason == DLL_PROCESS_ATTACH) divvy::gate::move_in(module);
    return TRUE;
}
