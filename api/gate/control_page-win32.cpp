#include <array>
#include <cwchar>

#include "gate/control_page.h"
#include "gate/win32.h"

#include <winternl.h>

namespace divvy::gate {

int open_page(const char* path) {
    if (path == nullptr) return -1;
    return file_of_handle(OpenFileMappingA(FILE_MAP_READ | FILE_MAP_WRITE, FALSE, path));
}

void close_page(int file) {
    if (file >= 0) CloseHandle(handle_of_file(file));
}

// A view larger than its section is refused, and a section never shrinks.
void* map_page(int file, std::size_t size) {
    if (file < 0) return nullptr;
    return MapViewOfFile(handle_of_file(file), FILE_MAP_READ | FILE_MAP_WRITE, 0, 0, size);
}

// A claim is the only handle of an event that is named for the page and the index.
int claim_worker(int page_file, int index) {
    struct {
        UNICODE_STRING path;
        std::array<wchar_t, 160> storage;
    } section{};
    const NTSTATUS status = NtQueryObject(handle_of_file(page_file), ObjectNameInformation,
                                          &section, sizeof section - sizeof(wchar_t), nullptr);
    if (status != 0 || section.path.Length == 0) return -1;
    std::array<wchar_t, 192> name{};
    std::swprintf(name.data(), name.size(), L"Local%ls-%d",
                  std::wcsrchr(section.path.Buffer, L'\\'), index);

    HANDLE event = CreateEventW(nullptr, FALSE, FALSE, name.data());
    if (event == nullptr || GetLastError() != ERROR_ALREADY_EXISTS) return file_of_handle(event);
    CloseHandle(event);
    return -1;
}

void drop_claim(int /*page_file*/, int claim) {
    CloseHandle(handle_of_file(claim));
}

}  // namespace divvy::gate
