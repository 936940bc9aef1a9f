#include "host/app/app_channels.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <random>

namespace divvy {
namespace {

constexpr const char* file_name = "boinc_mmap_file";

auto memory_failure(int error = errno) {
    return failure("cannot set up the app's shared memory: {}", std::strerror(error));
}

std::atomic<char*>& memory_in_use() {
    static constinit thread_local std::atomic<char*> memory = nullptr;
    return memory;
}

}  // namespace

// The handler puts private memory in the file's place, and the access is then tried again. Any
// other fault ends the process as usual.
AppChannels::Guard::Guard(char* memory) {
    [[maybe_unused]] static const int installed = [] {
        struct sigaction action {};
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        action.sa_sigaction = [](int number, siginfo_t* fault, void* /*context*/) {
            char* const start = memory_in_use();
            char* const at = static_cast<char*>(fault->si_addr);
            if (start != nullptr && at >= start && at < start + total_size &&
                mmap(start, total_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
                return;
            std::signal(number, SIG_DFL);
            std::raise(number);
        };
        return sigaction(SIGBUS, &action, nullptr);
    }();
    memory_in_use() = memory;
}

AppChannels::Guard::~Guard() {
    memory_in_use() = nullptr;
}

Result<AppChannels> AppChannels::create(const Path& slot, Transport transport) {
    remove_path(slot / file_name);
    if (transport == Transport::mapped_file) return map_file(slot, O_CREAT | O_EXCL);
    std::random_device random;
    for (;;) {
        const int key = std::uniform_int_distribution{1, INT_MAX}(random);
        const int segment = shmget(key, total_size, IPC_CREAT | IPC_EXCL | 0600);
        if (segment >= 0 || errno != EEXIST) return map_segment(key, segment);
    }
}

Result<AppChannels> AppChannels::attach(const Path& slot, int key) {
    return key == file_key ? map_file(slot, 0) : map_segment(key, shmget(key, 0, 0));
}

Result<AppChannels> AppChannels::map_file(const Path& slot, int open_flags) {
    const Descriptor file{
        open((slot / file_name).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | open_flags, 0600)};
    if (!file) return memory_failure();
    // A sparse file on a full disk would fault at the first message instead.
    if (const int error = posix_fallocate(file.get(), 0, total_size)) return memory_failure(error);
    void* const memory =
        mmap(nullptr, total_size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) return memory_failure();
    return AppChannels{static_cast<char*>(memory), file_key, -1};
}

Result<AppChannels> AppChannels::map_segment(int key, int segment) {
    if (segment < 0) return memory_failure();
    void* const memory = shmat(segment, nullptr, 0);
    if (memory == MAP_FAILED) return memory_failure();
    return AppChannels{static_cast<char*>(memory), key, segment};
}

AppChannels::~AppChannels() {
    if (memory_ == nullptr) return;
    if (key_ == file_key) {
        munmap(memory_, total_size);
    } else {
        shmctl(segment_, IPC_RMID, nullptr);
        shmdt(memory_);
    }
}

std::string AppChannels::name_of(int /*key*/) {
    return {};
}

}  // namespace divvy
