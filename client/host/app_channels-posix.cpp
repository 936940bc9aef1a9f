#include "host/app_channels.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstring>
#include <random>

namespace divvy {
namespace {

// A channel's first byte says whether it is full. The text after it ends with a NUL.
constexpr std::size_t channel_size = 1024;
constexpr std::size_t longest_message = channel_size - 2;
constexpr std::size_t total_size = 8 * channel_size;
constexpr const char* file_name = "boinc_mmap_file";

auto memory_failure(int error = errno) {
    return failure("cannot set up the app's shared memory: {}", std::strerror(error));
}

}  // namespace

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
    const Descriptor file{open((slot / file_name).c_str(), O_RDWR | O_CLOEXEC | open_flags, 0600)};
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

AppChannels::AppChannels(AppChannels&& other) noexcept
    : memory_{std::exchange(other.memory_, nullptr)}, key_{other.key_}, segment_{other.segment_} {}

AppChannels::~AppChannels() {
    if (memory_ == nullptr) return;
    if (key_ == file_key) {
        munmap(memory_, total_size);
    } else {
        shmctl(segment_, IPC_RMID, nullptr);
        shmdt(memory_);
    }
}

bool AppChannels::is_full(Channel channel) const {
    return std::atomic_ref{*start_of(channel)}.load() != 0;
}

bool AppChannels::send(Channel channel, std::string_view text) {
    if (is_full(channel)) return false;
    char* const body = start_of(channel) + 1;
    body[text.copy(body, longest_message)] = '\0';
    std::atomic_ref{*start_of(channel)}.store(1);
    return true;
}

std::optional<std::string> AppChannels::receive(Channel channel) {
    if (!is_full(channel)) return std::nullopt;
    const char* const body = start_of(channel) + 1;
    std::string text{body, strnlen(body, channel_size - 1)};
    std::atomic_ref{*start_of(channel)}.store(0);
    return text;
}

char* AppChannels::start_of(Channel channel) const {
    return memory_ + static_cast<std::size_t>(channel) * channel_size;
}

}  // namespace divvy
