#include "host/app/app_channels.h"

#include <atomic>
#include <cstring>

namespace divvy {

AppChannels::AppChannels(AppChannels&& other) noexcept
    : memory_{std::exchange(other.memory_, nullptr)}, key_{other.key_}, segment_{other.segment_} {}

// A channel's first byte says whether it is full. The text after it ends with a NUL.
bool AppChannels::is_full(Channel channel) const {
    const Guard guard{memory_};
    return std::atomic_ref{*start_of(channel)}.load() != 0;
}

bool AppChannels::send(Channel channel, std::string_view text) {
    if (is_full(channel)) return false;
    const Guard guard{memory_};
    char* const body = start_of(channel) + 1;
    body[text.copy(body, channel_size - 2)] = '\0';
    std::atomic_ref{*start_of(channel)}.store(1);
    return true;
}

std::optional<std::string> AppChannels::receive(Channel channel) {
    if (!is_full(channel)) return std::nullopt;
    const Guard guard{memory_};
    const char* const body = start_of(channel) + 1;
    std::string text{body, strnlen(body, channel_size - 1)};
    std::atomic_ref{*start_of(channel)}.store(0);
    return text;
}

char* AppChannels::start_of(Channel channel) const {
    return memory_ + static_cast<std::size_t>(channel) * channel_size;
}

}  // namespace divvy
