#include <mutex>
#include <span>

#include "gate/imports.h"
#include "gate/system.h"
#include "gate/win32.h"

namespace divvy::gate {
namespace {

// A packed program may have unpacked itself over its own tables, so no offset is trusted.
class Image {
public:
    explicit Image(void* module) : base_{static_cast<char*>(module)} {
        const LONG start = static_cast<IMAGE_DOS_HEADER*>(module)->e_lfanew;
        headers_ = &reinterpret_cast<IMAGE_NT_HEADERS*>(base_ + start)->OptionalHeader;
    }

    // From that offset to the end of the image.
    template <class T>
    std::span<T> from(ULONGLONG offset) const {
        if (offset == 0 || offset >= headers_->SizeOfImage) return {};
        return {reinterpret_cast<T*>(base_ + offset), (headers_->SizeOfImage - offset) / sizeof(T)};
    }

    // A 32-bit image of managed code may be loaded into a 64-bit process.
    template <class T>
    std::span<T> directory(DWORD index) const {
        const bool has_it = headers_->Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC &&
                            index < headers_->NumberOfRvaAndSizes;
        return from<T>(has_it ? headers_->DataDirectory[index].VirtualAddress : 0);
    }

private:
    char* base_;
    const IMAGE_OPTIONAL_HEADER* headers_;
};

const char* exported_name(const void* function) {
    void* const module = module_at(function);
    if (module == nullptr) return nullptr;
    const Image image{module};
    const auto exports = image.directory<IMAGE_EXPORT_DIRECTORY>(IMAGE_DIRECTORY_ENTRY_EXPORT);
    if (exports.empty()) return nullptr;
    const auto names = image.from<DWORD>(exports[0].AddressOfNames);
    const auto ordinals = image.from<WORD>(exports[0].AddressOfNameOrdinals);
    const auto offsets = image.from<DWORD>(exports[0].AddressOfFunctions);
    for (DWORD i = 0; i < exports[0].NumberOfNames && i < names.size() && i < ordinals.size();
         ++i) {
        if (ordinals[i] < offsets.size() &&
            image.from<char>(offsets[ordinals[i]]).data() == function)
            return image.from<char>(names[i]).data();
    }
    return nullptr;
}

// Packers and some linkers keep no list of names.
const char* imported_name(const Image& image, std::span<ULONGLONG> names, std::size_t index,
                          const void* function) {
    if (index >= names.size() || IMAGE_SNAP_BY_ORDINAL64(names[index]))
        return exported_name(function);
    return image.from<char>(names[index] + offsetof(IMAGE_IMPORT_BY_NAME, Name)).data();
}

}  // namespace

void* module_at(const void* address) {
    HMODULE module = nullptr;
    if (address == nullptr) return nullptr;
    GetModuleHandleExW(
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
        static_cast<const wchar_t*>(address), &module);
    return module;
}

void replace_imports(void* module, FunctionRef<void*(const char*, void*)> replace) {
    const Image image{module};
    for (const auto& from :
         image.directory<IMAGE_IMPORT_DESCRIPTOR>(IMAGE_DIRECTORY_ENTRY_IMPORT)) {
        const std::span<void*> slots = image.from<void*>(from.FirstThunk);
        if (from.Name == 0 || slots.empty()) break;
        const auto names = image.from<ULONGLONG>(from.OriginalFirstThunk);
        for (std::size_t i = 0; i < slots.size() && slots[i] != nullptr; ++i) {
            const char* const name = imported_name(image, names, i, slots[i]);
            void* const wanted = name == nullptr ? slots[i] : replace(name, slots[i]);
            if (wanted != slots[i]) overwrite(&slots[i], wanted);
        }
    }
}

// A table may share its page with code that other threads are running.
void overwrite(void** slot, void* function) {
    static constinit Mutex mutex;
    const std::scoped_lock lock{mutex};
    constexpr DWORD executable =
        PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    MEMORY_BASIC_INFORMATION page{};
    VirtualQuery(slot, &page, sizeof page);
    const DWORD writable =
        (page.Protect & executable) != 0 ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE;
    DWORD before = 0;
    if (VirtualProtect(slot, sizeof(void*), writable, &before) == 0) return;
    InterlockedExchangePointer(slot, function);
    VirtualProtect(slot, sizeof(void*), before, &before);
}

}  // namespace divvy::gate
