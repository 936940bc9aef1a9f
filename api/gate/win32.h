// What the gate's Windows files share, and the client's that deal with its pages.
#pragma once

#include <windows.h>

#include <cstdint>

namespace divvy::gate {

// Only the low 32 bits of a handle are significant.
inline HANDLE handle_of_file(int file) {
    return LongToHandle(file);
}

inline int file_of_handle(HANDLE handle) {
    return handle == nullptr ? -1 : HandleToLong(handle);
}

// For the name of a kernel object. It is never 0.
std::uint64_t unique_number();

// Makes an object that the processes of any user can open.
class OpenToAll {
public:
    OpenToAll() = default;
    OpenToAll(const OpenToAll&) = delete;

    SECURITY_ATTRIBUTES* attributes() { return &attributes_; }

private:
    SECURITY_DESCRIPTOR descriptor_{.Revision = SECURITY_DESCRIPTOR_REVISION,
                                    .Control = SE_DACL_PRESENT};
    SECURITY_ATTRIBUTES attributes_{sizeof attributes_, &descriptor_, FALSE};
};

}  // namespace divvy::gate
