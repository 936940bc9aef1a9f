#include "host/sandbox/sandbox.h"

#include "host/sandbox/call_filter-posix.h"
#include "host/sandbox/landlock-posix.h"

namespace divvy {

// Under ABI 1 no file can be renamed into another folder, which BOINC's apps do with their outputs.
bool has_sandbox() {
    return landlock_abi() >= landlock::with_renames;
}

std::string describe_sandbox() {
    if (!has_sandbox()) {
        return "This kernel has no Landlock, or one from before Linux 5.19, so apps run without a "
               "sandbox and can read every account key";
    }
    const int abi = landlock_abi();
    std::string text = fmt::format("Apps run in a sandbox (Landlock ABI {})", abi);
    if (abi < landlock::with_signals) text += ". This kernel cannot keep them from sending signals";
    if (!can_hand_calls_to_keeper())
        text += ". Nothing here can keep them from changing files' modes and dates";
    return text;
}

}  // namespace divvy
