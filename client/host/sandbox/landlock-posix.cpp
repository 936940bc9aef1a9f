#include "host/sandbox/landlock-posix.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <set>
#include <string>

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

// A file that is gone or out of this user's reach gets no rule.
bool allow(const Descriptor& ruleset, int folder, const char* name, std::uint64_t rights) {
    const Descriptor file{openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    const auto add = [&](std::uint64_t these) {
        const landlock_path_beneath_attr rule{these, file.get()};
        return syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule,
                       0) == 0;
    };
    // The rights of a folder are refused for any other file.
    return (file && (add(rights) || (errno == EINVAL && add(rights & rights_on_a_file)))) ||
           !is_out_of_resources();
}

// The names in the folder that are shut or lead to what is.
std::set<std::string> names_toward_shut(const Path& folder, const FileRules& rules) {
    std::set<std::string> names;
    const std::size_t start = folder.native().size() + (folder == "/" ? 0 : 1);
    for (const Path& shut : rules.shut) {
        const std::string& text = shut.native();
        if (is_within(shut, folder))
            names.insert(text.substr(start, text.find('/', start) - start));
    }
    return names;
}

// For a folder that leads to what is shut. A link gets no rule, as what it leads to has its own.
bool allow_neighbours(const Descriptor& ruleset, const Path& path, const FileRules& rules,
                      std::uint64_t rights) {
    if (rules.is_shut(path)) return true;
    const std::set<std::string> onward = names_toward_shut(path, rules);
    const std::unique_ptr<DIR, int (*)(DIR*)> folder{opendir(path.c_str()), closedir};
    if (!folder && is_out_of_resources()) return false;
    while (const dirent* const entry = folder ? readdir(folder.get()) : nullptr) {
        const std::string name = entry->d_name;
        if (entry->d_type == DT_LNK || name == "." || name == ".." || onward.contains(name))
            continue;
        const bool may_be_folder = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
        if (!allow(ruleset, dirfd(folder.get()), name.c_str(),
                   may_be_folder ? rights : rights & rights_on_a_file))
            return false;
    }
    return std::ranges::all_of(onward, [&](const std::string& name) {
        return allow_neighbours(ruleset, path / name, rules, rights);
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
        return std::ranges::all_of(paths, [&](const Path& path) {
            return allow(ruleset, AT_FDCWD, path.c_str(), rights);
        });
    };
    return ruleset && allow_neighbours(ruleset, "/", rules, all) && allow_each(rules.own, all) &&
           allow_each(rules.readable, rights_to_read) &&
           syscall(SYS_landlock_restrict_self, ruleset.get(), 0) == 0;
}

}  // namespace divvy
