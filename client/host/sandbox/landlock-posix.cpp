#include "host/sandbox/landlock-posix.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace divvy {
namespace {

// These are newer than Debian 12's headers.
constexpr std::uint64_t right_to_truncate = 1 << 14;
constexpr std::uint64_t right_to_connect = 1 << 16;
constexpr std::uint64_t scope_of_signals = 1 << 1;
struct RulesetAttributes {
    std::uint64_t handled_access_fs = 0;
    std::uint64_t handled_access_net = 0;
    std::uint64_t scoped = 0;
};

constexpr std::uint64_t rights_of_abi_2 = (LANDLOCK_ACCESS_FS_REFER << 1) - 1;
constexpr std::uint64_t rights_to_read =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t rights_on_a_file =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE |
    right_to_truncate | right_to_connect;

RulesetAttributes attributes_for(int abi) {
    RulesetAttributes attributes{rights_of_abi_2};
    if (abi >= landlock::with_truncation) attributes.handled_access_fs |= right_to_truncate;
    if (abi >= landlock::with_sockets) attributes.handled_access_fs |= right_to_connect;
    if (abi >= landlock::with_signals) attributes.scoped = scope_of_signals;
    return attributes;
}

bool is_out_of_resources() {
    return errno == EMFILE || errno == ENFILE || errno == ENOMEM;
}

// A link gets no rule, as what it leads to has its own. Nor does a file that is gone or out of
// this user's reach.
bool allow(const Descriptor& ruleset, const Path& path, std::uint64_t rights) {
    const Descriptor file{open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    struct stat info {};
    if (!file || fstat(file.get(), &info) != 0) return !is_out_of_resources();
    if (S_ISLNK(info.st_mode)) return true;
    const landlock_path_beneath_attr rule{
        S_ISDIR(info.st_mode) ? rights : rights & rights_on_a_file, file.get()};
    return syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) ==
               0 ||
           !is_out_of_resources();
}

bool allow_what_is_not_shut(const Descriptor& ruleset, const Path& path, const FileRules& rules,
                            std::uint64_t rights) {
    if (rules.is_shut(path)) return true;
    if (!rules.leads_to_shut(path)) return allow(ruleset, path, rights);
    return std::ranges::all_of(entries_of(path), [&](const Path& entry) {
        return allow_what_is_not_shut(ruleset, entry, rules, rights);
    });
}

}  // namespace

int landlock_abi() {
    const long abi =
        syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return static_cast<int>(std::max(abi, 0L));
}

bool enter_landlock(const FileRules& rules) {
    const RulesetAttributes attributes = attributes_for(landlock_abi());
    const std::uint64_t all = attributes.handled_access_fs;
    const Descriptor ruleset{
        static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0))};
    const auto allow_each = [&](const std::vector<Path>& paths, std::uint64_t rights) {
        return std::ranges::all_of(paths,
                                   [&](const Path& path) { return allow(ruleset, path, rights); });
    };
    return ruleset && allow_what_is_not_shut(ruleset, "/", rules, all) &&
           allow_each(rules.own, all) && allow_each(rules.readable, rights_to_read) &&
           syscall(SYS_landlock_restrict_self, ruleset.get(), 0) == 0;
}

}  // namespace divvy
