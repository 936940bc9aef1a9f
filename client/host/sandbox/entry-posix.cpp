#include "host/sandbox/entry-posix.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "host/sandbox/call_filter-posix.h"
#include "host/sandbox/landlock-posix.h"

namespace divvy {
namespace {

// With these, the apps of a client that runs as root could read other processes and files around
// Landlock. Under no_new_privs no program gets them back.
bool drop_capabilities() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    if (syscall(SYS_capget, &header, sets.data()) != 0) return false;
    for (const int capability : {CAP_SYS_ADMIN, CAP_SYS_PTRACE, CAP_PERFMON, CAP_BPF,
                                 CAP_SYS_MODULE, CAP_SYS_RAWIO, CAP_MKNOD, CAP_DAC_READ_SEARCH}) {
        __user_cap_data_struct& set = sets.at(CAP_TO_INDEX(capability));
        for (__u32* bits : {&set.effective, &set.permitted, &set.inheritable})
            *bits &= ~CAP_TO_MASK(capability);
    }
    return syscall(SYS_capset, &header, sets.data()) == 0;
}

}  // namespace

std::optional<Descriptor> enter_sandbox(const FileRules& rules) {
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !enter_landlock(rules) ||
        !drop_capabilities())
        return std::nullopt;
    return filter_calls(landlock_abi() < landlock::with_truncation);
}

}  // namespace divvy
