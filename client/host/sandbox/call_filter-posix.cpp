#include "host/sandbox/call_filter-posix.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <thread>
#include <vector>

#include "host/sandbox/guarded_calls-posix.h"
#include "host/system/files.h"
#include "model/base/text.h"

namespace divvy {
namespace {

#if defined(__x86_64__) || defined(__i386__)
constexpr std::array<std::size_t, 2> own_architectures{0, 1};
#elif defined(__aarch64__) || defined(__arm__)
constexpr std::array<std::size_t, 2> own_architectures{2, 3};
#else
constexpr std::array<std::size_t, 0> own_architectures{};
#endif

using Program = std::vector<sock_filter>;

sock_filter load_word(std::size_t offset) {
    return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}

sock_filter verdict(std::uint32_t action) {
    return {BPF_RET | BPF_K, 0, 0, action};
}

void add_case(Program& program, std::uint32_t value, const Program& body) {
    program.push_back(
        {BPF_JMP | BPF_JEQ | BPF_K, 0, static_cast<std::uint8_t>(body.size()), value});
    program.insert(program.end(), body.begin(), body.end());
}

// Landlock lets any file be opened for neither reading nor writing, and before ABI 3 lets one that
// is opened for reading be truncated. POSIX defines neither.
Program check_of_open(std::size_t flags_at) {
    Program program{load_word(offsetof(seccomp_data, args) + flags_at * sizeof(std::uint64_t)),
                    {BPF_ALU | BPF_AND | BPF_K, 0, 0, O_ACCMODE | O_TRUNC}};
    for (const std::uint32_t flags : {O_RDONLY | O_TRUNC, O_ACCMODE, O_ACCMODE | O_TRUNC})
        add_case(program, flags, {verdict(SECCOMP_RET_ERRNO | EACCES)});
    program.push_back(verdict(SECCOMP_RET_ALLOW));
    return program;
}

Program program_for(std::size_t architecture, std::uint32_t on_truncation,
                    std::uint32_t on_others) {
    // The x32 ABI has the same calls under numbers with this bit.
    constexpr std::uint32_t x32_bit = 0x40000000;
    Program program{load_word(offsetof(seccomp_data, nr)),
                    {BPF_JMP | BPF_JGE | BPF_K, 0, 1, x32_bit},
                    verdict(SECCOMP_RET_ERRNO | ENOSYS)};
    const auto add = [&](const guarded::Numbers& numbers, const Program& body) {
        if (numbers.at(architecture) != guarded::none)
            add_case(program, numbers.at(architecture), body);
    };
    add(guarded::openat_call, check_of_open(2));
    add(guarded::open_call, check_of_open(1));
    for (const guarded::Call& call : guarded::calls) {
        const bool truncates =
            call.change == guarded::Change::size || call.change == guarded::Change::size_in_halves;
        add(call.numbers, {verdict(truncates ? on_truncation : on_others)});
    }
    for (const guarded::Numbers& numbers : guarded::absent_calls)
        add(numbers, {verdict(SECCOMP_RET_ERRNO | ENOSYS)});
    program.push_back(verdict(SECCOMP_RET_ALLOW));
    return program;
}

// Without SPEC_ALLOW, some kernels slow a filtered process down against Spectre.
int install_filter(std::uint32_t on_truncation, std::uint32_t on_others, unsigned flags) {
    Program program{load_word(offsetof(seccomp_data, arch))};
    for (const std::size_t each : own_architectures)
        add_case(program, guarded::architectures.at(each),
                 program_for(each, on_truncation, on_others));
    program.push_back(verdict(SECCOMP_RET_ALLOW));
    const sock_fprog filter{static_cast<std::uint16_t>(program.size()), program.data()};
    return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                    flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter));
}

Descriptor hand_calls_over(bool guards_truncation) {
    constexpr int yama_for_root_only = 2;
    const int yama =
        parse_integer(trim(text_of_file("/proc/sys/kernel/yama/ptrace_scope"))).value_or(0);
    errno = EBUSY;
    if (own_architectures.empty() || yama >= yama_for_root_only) return {};
    return Descriptor{install_filter(
        guards_truncation ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF,
        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)};
}

}  // namespace

// A filter binds only the thread that installs it.
bool can_hand_calls_to_keeper() {
    bool can = false;
    std::thread{[&] {
        can = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && hand_calls_over(false);
    }}.join();
    return can;
}

std::optional<Descriptor> filter_calls(bool guards_truncation) {
    if (Descriptor listener = hand_calls_over(guards_truncation)) return listener;
    if (errno != EBUSY && errno != EINVAL) return std::nullopt;
    const std::uint32_t on_truncation =
        guards_truncation ? SECCOMP_RET_ERRNO | EACCES : SECCOMP_RET_ALLOW;
    if (install_filter(on_truncation, SECCOMP_RET_ALLOW, 0) != 0) return std::nullopt;
    return Descriptor{};
}

}  // namespace divvy
