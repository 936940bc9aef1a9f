// The system calls that change a file without opening it, which Landlock does not see, and their
// numbers. A 64-bit kernel also runs the 32-bit apps that some projects send.
#pragma once

#include <linux/audit.h>

#include <array>
#include <cstdint>

namespace divvy::guarded {

inline constexpr int none = -1;

// On x86-64, i386, ARM64 and ARM.
using Numbers = std::array<int, 4>;
inline constexpr std::array<std::uint32_t, 4> architectures{AUDIT_ARCH_X86_64, AUDIT_ARCH_I386,
                                                            AUDIT_ARCH_AARCH64, AUDIT_ARCH_ARM};

enum class Change {
    mode,
    owner,
    size,
    size_in_halves,
    seconds,
    microseconds,
    nanoseconds,
    wide_nanoseconds,
    set_attribute,
    remove_attribute
};

// How the first arguments name the file. The new values follow them.
enum class Names { path, link, descriptor, path_in_folder };

struct Call {
    Change change;
    Names names;
    Numbers numbers;
    int flags_at = none;  // the argument that may hold AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH
};

// clang-format off
inline constexpr auto calls = std::to_array<Call>({
    {Change::mode, Names::path, {90, 15, none, 15}},                             // chmod
    {Change::mode, Names::descriptor, {91, 94, 52, 94}},                         // fchmod
    {Change::mode, Names::path_in_folder, {268, 306, 53, 333}},                  // fchmodat
    {Change::mode, Names::path_in_folder, {452, 452, 452, 452}, 3},              // fchmodat2
    {Change::owner, Names::path, {92, 212, none, 212}},                          // chown
    {Change::owner, Names::link, {94, 198, none, 198}},                          // lchown
    {Change::owner, Names::descriptor, {93, 207, 55, 207}},                      // fchown
    {Change::owner, Names::path_in_folder, {260, 298, 54, 325}, 4},              // fchownat
    {Change::size, Names::path, {76, 92, 45, 92}},                               // truncate
    {Change::size_in_halves, Names::path, {none, 193, none, 193}},               // truncate64
    {Change::seconds, Names::path, {132, 30, none, none}},                       // utime
    {Change::microseconds, Names::path, {235, 271, none, 269}},                  // utimes
    {Change::microseconds, Names::path_in_folder, {261, 299, none, 326}},        // futimesat
    {Change::nanoseconds, Names::path_in_folder, {280, 320, 88, 348}, 3},        // utimensat
    {Change::wide_nanoseconds, Names::path_in_folder, {none, 412, none, 412}, 3},  // ..._time64
    {Change::set_attribute, Names::path, {188, 226, 5, 226}},                    // setxattr
    {Change::set_attribute, Names::link, {189, 227, 6, 227}},                    // lsetxattr
    {Change::set_attribute, Names::descriptor, {190, 228, 7, 228}},              // fsetxattr
    {Change::remove_attribute, Names::path, {197, 235, 14, 235}},                // removexattr
    {Change::remove_attribute, Names::link, {198, 236, 15, 236}},                // lremovexattr
    {Change::remove_attribute, Names::descriptor, {199, 237, 16, 237}},          // fremovexattr
});

// Other ways to the same ends. Programs do without them, as older kernels and containers have none.
inline constexpr auto absent_calls = std::to_array<Numbers>({
    {none, 16, none, 16}, {none, 95, none, 95}, {none, 182, none, 182},  // chown with 16-bit ids
    {425, 425, 425, 425},  // io_uring_setup
    {437, 437, 437, 437},  // openat2
    {463, 463, 463, 463},  // setxattrat
    {466, 466, 466, 466},  // removexattrat
    {469, 469, 469, 469},  // file_setattr
});
// clang-format on

inline constexpr Numbers open_call{2, 5, none, 5};
inline constexpr Numbers openat_call{257, 295, 56, 322};

}  // namespace divvy::guarded
