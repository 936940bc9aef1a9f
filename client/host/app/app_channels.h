// The shared memory through which the client and a BOINC app exchange messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/system/files.h"

namespace divvy {

// The numbers are BOINC's.
enum class Channel {
    control = 0,
    views = 3,
    heartbeat = 4,
    status = 5,
    trickle_up = 6,
    trickle_down = 7
};

// Apps built on BOINC 6.0 or later map a file in their slot, and older ones a System V segment. On
// Windows all of them open a named mapping.
enum class Transport { mapped_file, system_v };

// Each channel holds one message. The first side to detach also removes a System V segment.
class AppChannels {
public:
    // The key of a mapped file, as init_data.xml gives it.
    static constexpr int file_key = -1;

    static Result<AppChannels> create(const Path& slot, Transport transport);
    static Result<AppChannels> attach(const Path& slot, int key);

    // The name by which an app on Windows opens the memory. Empty elsewhere.
    static std::string name_of(int key);

    AppChannels(AppChannels&& other) noexcept;
    AppChannels& operator=(AppChannels&&) = delete;
    ~AppChannels();

    int key() const { return key_; }
    bool is_full(Channel channel) const;

    // Fails if the last message has not been taken.
    bool send(Channel channel, std::string_view text);

    std::optional<std::string> receive(Channel channel);

private:
    static constexpr std::size_t channel_size = 1024;
    static constexpr std::size_t total_size = 8 * channel_size;

    AppChannels(char* memory, int key, int segment)
        : memory_{memory}, key_{key}, segment_{segment} {}

    static Result<AppChannels> map_file(const Path& slot, int open_flags);
    static Result<AppChannels> map_segment(int key, int segment);
    // While this lasts, a file that the app has cut short reads as zeros. It would otherwise end
    // this process with SIGBUS.
    struct Guard {
        explicit Guard(char* memory);
        Guard(const Guard&) = delete;
        ~Guard();  // NOLINT(performance-trivially-destructible): it is not on POSIX
    };

    char* start_of(Channel channel) const;

    char* memory_;
    int key_;
    int segment_;
};

}  // namespace divvy
