#include "host/sandbox/call_broker-posix.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <string>

#include "host/sandbox/guarded_calls-posix.h"

namespace divvy {
namespace {

// A value, or the errno that the app is to get.
template <class T>
using OrErrno = tl::expected<T, int>;

tl::unexpected<int> refusal(int error = errno) {
    return tl::unexpected<int>{error};
}

// The thread that waits for an answer.
class Caller {
public:
    explicit Caller(const seccomp_notif& notice)
        : call_{notice.data},
          folder_{fmt::format("/proc/{}/", notice.pid)},
          memory_{open((folder_ + "mem").c_str(), O_RDONLY | O_CLOEXEC)} {}

    bool is_64_bit() const { return (call_.arch & __AUDIT_ARCH_64BIT) != 0; }
    bool is_arm() const { return call_.arch == AUDIT_ARCH_ARM; }

    std::uint64_t argument(int index) const {
        const std::uint64_t value = call_.args[index];
        return is_64_bit() ? value : static_cast<std::uint32_t>(value);
    }
    int number(int index) const { return static_cast<int>(argument(index)); }

    OrErrno<std::string> bytes(int index, std::size_t size) const {
        std::string all = up_to(index, size);
        if (all.size() < size) return refusal(EFAULT);
        return all;
    }

    OrErrno<std::string> text(int index) const {
        const std::string all = up_to(index, PATH_MAX);
        const std::size_t end = all.find('\0');
        if (end == std::string::npos) return refusal(all.size() < PATH_MAX ? EFAULT : ENAMETOOLONG);
        return all.substr(0, end);
    }

    std::string own_file(int descriptor) const {
        return folder_ + (descriptor == AT_FDCWD ? "cwd" : fmt::format("fd/{}", descriptor));
    }

    // How this process reaches what the caller means by the path.
    std::string from_here(int folder, const std::string& path) const {
        for (const std::string_view self : {"/proc/self/", "/proc/thread-self/", "/dev/fd/"}) {
            if (path.starts_with(self))
                return folder_ + (self == "/dev/fd/" ? "fd/" : "") + path.substr(self.size());
        }
        return path.starts_with('/') ? folder_ + "root" + path : own_file(folder) + '/' + path;
    }

private:
    std::string up_to(int index, std::size_t size) const {
        std::string all(size, '\0');
        const ssize_t count =
            pread64(memory_.get(), all.data(), size, static_cast<off64_t>(argument(index)));
        all.resize(std::max<ssize_t>(count, 0));
        return all;
    }

    seccomp_data call_;
    std::string folder_;
    Descriptor memory_;
};

OrErrno<Descriptor> find_file(const std::string& path, int flags = 0) {
    Descriptor file{open(path.c_str(), O_PATH | O_CLOEXEC | flags)};
    if (!file) return refusal();
    return file;
}

OrErrno<Descriptor> file_of(const guarded::Call& call, const Caller& caller) {
    using guarded::Names;
    const bool has_folder = call.names == Names::path_in_folder;
    const bool sets_times =
        call.change >= guarded::Change::seconds && call.change <= guarded::Change::wide_nanoseconds;
    if (call.names == Names::descriptor || (has_folder && sets_times && caller.argument(1) == 0)) {
        if (caller.number(0) < 0) return refusal(EBADF);
        return find_file(caller.own_file(caller.number(0))).map_error([](int error) {
            return error == ENOENT ? EBADF : error;
        });
    }
    const OrErrno<std::string> path = caller.text(has_folder ? 1 : 0);
    if (!path) return refusal(path.error());
    const int folder = has_folder ? caller.number(0) : AT_FDCWD;
    const int flags = call.flags_at == guarded::none ? 0 : caller.number(call.flags_at);
    if (path->empty())
        return (flags & AT_EMPTY_PATH) != 0 ? find_file(caller.own_file(folder)) : refusal(ENOENT);
    const bool follows = call.names != Names::link && (flags & AT_SYMLINK_NOFOLLOW) == 0;
    return find_file(caller.from_here(folder, *path), follows ? 0 : O_NOFOLLOW);
}

// `link` is this process's name for the open file. A mount that the app has made in a namespace of
// its own can give a file any path, so the path must lead to the same file here.
bool may_change_file(const std::string& link, const FileRules& rules) {
    std::error_code error;
    const Path path = std::filesystem::read_symlink(link, error);
    struct stat file {};
    if (error || stat(link.c_str(), &file) != 0) return false;
    if (path.native().starts_with("/memfd:divvy")) return false;
    if (!path.is_absolute()) return true;
    struct stat named {};
    const bool is_there = lstat(path.c_str(), &named) == 0 && named.st_dev == file.st_dev &&
                          named.st_ino == file.st_ino;
    return (is_there || file.st_nlink == 0) && rules.may_change(path);
}

// The times of last use and of last change, each as seconds and perhaps a fraction.
OrErrno<std::array<timespec, 2>> times_of(guarded::Change change, const Caller& caller, int index) {
    using enum guarded::Change;
    if (caller.argument(index) == 0)
        return std::array<timespec, 2>{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
    const std::size_t width = caller.is_64_bit() || change == wide_nanoseconds ? 8 : 4;
    const std::size_t words = change == seconds ? 1 : 2;
    return caller.bytes(index, 2 * words * width).map([&](const std::string& bytes) {
        const auto word = [&](std::size_t number) {
            std::int64_t value = 0;
            std::memcpy(&value, &bytes[number * width], width);
            return width == 8 ? value : static_cast<std::int32_t>(value);
        };
        const auto time = [&](std::size_t at) {
            const std::int64_t fraction = words == 1 ? 0 : static_cast<std::int32_t>(word(at + 1));
            return timespec{static_cast<time_t>(word(at)),
                            static_cast<long>(change == microseconds ? fraction * 1000 : fraction)};
        };
        return std::array{time(0), time(words)};
    });
}

OrErrno<int> set_attribute_of(const char* file, const Caller& caller) {
    if (caller.argument(3) > XATTR_SIZE_MAX) return refusal(E2BIG);
    return caller.text(1).and_then([&](const std::string& name) {
        return caller.bytes(2, caller.argument(3)).map([&](const std::string& value) {
            return setxattr(file, name.c_str(), value.data(), value.size(), caller.number(4));
        });
    });
}

// Gives what the system call has returned.
OrErrno<int> make_change(const guarded::Call& call, const char* file, const Caller& caller) {
    using enum guarded::Change;
    const int first = call.names == guarded::Names::path_in_folder ? 2 : 1;
    // ARM passes a long number in an even pair of registers.
    const int low_half = caller.is_arm() ? 2 : 1;
    switch (call.change) {
        case mode: return chmod(file, caller.number(first));
        case owner: return chown(file, caller.number(first), caller.number(first + 1));
        case size:
            return truncate64(file, caller.is_64_bit() ? static_cast<off64_t>(caller.argument(1))
                                                       : caller.number(1));
        case size_in_halves:
            return truncate64(file, static_cast<off64_t>(caller.argument(low_half + 1) << 32 |
                                                         caller.argument(low_half)));
        case set_attribute: return set_attribute_of(file, caller);
        case remove_attribute:
            return caller.text(1).map(
                [&](const std::string& name) { return removexattr(file, name.c_str()); });
        default:
            return times_of(call.change, caller, first).map([&](const auto& times) {
                return utimensat(AT_FDCWD, file, times.data(), 0);
            });
    }
}

// An errno, or 0.
int outcome_of(const seccomp_notif& notice, const Descriptor& listener, const FileRules& rules) {
    const auto column =
        static_cast<std::size_t>(std::ranges::find(guarded::architectures, notice.data.arch) -
                                 guarded::architectures.begin());
    const auto* const call = std::ranges::find(
        guarded::calls, notice.data.nr, [&](const auto& each) { return each.numbers.at(column); });
    if (call == guarded::calls.end()) return ENOSYS;
    const Caller caller{notice};
    const OrErrno<Descriptor> file = file_of(*call, caller);
    if (!file) return file.error();
    // The caller may have died meanwhile, and its id be another's.
    if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_ID_VALID, &notice.id) != 0) return ESRCH;
    const std::string link = fmt::format("/proc/self/fd/{}", file->get());
    if (!may_change_file(link, rules)) return EACCES;
    const OrErrno<int> made = make_change(*call, link.c_str(), caller);
    if (!made) return made.error();
    return *made == 0 ? 0 : errno;
}

}  // namespace

void answer_call(const Descriptor& listener, const FileRules& rules) {
    seccomp_notif notice{};
    if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return;
    seccomp_notif_resp answer{.id = notice.id, .error = -outcome_of(notice, listener, rules)};
    ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

}  // namespace divvy
