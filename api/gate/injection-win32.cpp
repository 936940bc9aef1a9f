#include <windows.h>
#include <winternl.h>

#include <cwchar>

#include "gate/injection.h"

// Unlike QueueUserAPC, it passes more than one argument.
// NOLINTNEXTLINE(readability-identifier-naming): the name is Windows'
extern "C" NTSTATUS NTAPI NtQueueApcThread(HANDLE, void* routine, void*, void*, void*);

namespace divvy::gate {
namespace {

// It has the same address in every process of one architecture.
void* kernel32_function(const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32.dll"), name));
}

// Windows 11 runs x86-64 programs beside ARM64 ones, and only it answers this question.
bool is_of_another_machine(HANDLE process) {
    constexpr int machine_type_info = 9;
    struct {
        USHORT machine;
        USHORT reserved;
        ULONG attributes;
    } info{};
    auto* const ask = reinterpret_cast<BOOL (*)(HANDLE, int, void*, DWORD)>(
        kernel32_function("GetProcessInformation"));
    return ask != nullptr && ask(process, machine_type_info, &info, sizeof info) != 0 &&
           info.machine != IMAGE_FILE_MACHINE_AMD64;
}

// The sandboxes of browsers, which game launchers embed, take only what Microsoft has signed.
bool demands_signatures(HANDLE process) {
    PROCESS_MITIGATION_BINARY_SIGNATURE_POLICY policy{};
    GetProcessMitigationPolicy(process, ProcessSignaturePolicy, &policy, sizeof policy);
    return policy.MicrosoftSignedOnly != 0 || policy.StoreSignedOnly != 0;
}

// Gives its address there, or null unless the process is one in which our addresses hold.
wchar_t* copy_into(HANDLE process, std::span<const wchar_t> text) {
    BOOL is_32_bit = FALSE;
    if (IsWow64Process(process, &is_32_bit) == 0 || is_32_bit != 0 ||
        is_of_another_machine(process) || demands_signatures(process)) {
        return nullptr;
    }
    void* const copy = VirtualAllocEx(process, nullptr, text.size_bytes(), MEM_RESERVE | MEM_COMMIT,
                                      PAGE_READWRITE);
    const bool is_written = copy != nullptr && WriteProcessMemory(process, copy, text.data(),
                                                                  text.size_bytes(), nullptr) != 0;
    return is_written ? static_cast<wchar_t*>(copy) : nullptr;
}

bool queue_call(HANDLE thread, const char* function, void* first, void* other = nullptr) {
    return NtQueueApcThread(thread, kernel32_function(function), first, other, nullptr) == 0;
}

}  // namespace

bool inject(void* process, void* main_thread, const wchar_t* library) {
    wchar_t* const path = copy_into(process, {library, std::wcslen(library) + 1});
    return path != nullptr && queue_call(main_thread, "LoadLibraryW", path);
}

bool set_variables_in(void* process, void* main_thread, std::span<const wchar_t> settings) {
    wchar_t* const copy = copy_into(process, settings);
    if (copy == nullptr) return false;
    for (std::size_t name = 0; name < settings.size();) {
        const std::size_t value = name + std::wcslen(&settings[name]) + 1;
        if (!queue_call(main_thread, "SetEnvironmentVariableW", copy + name, copy + value))
            return false;
        name = value + std::wcslen(&settings[value]) + 1;
    }
    return true;
}

}  // namespace divvy::gate
