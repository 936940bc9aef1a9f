#include <fcntl.h>
#include <linux/input.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "host/computer/user_input.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr Seconds look_interval{30};

// Only the kind of each event is looked at. Sensors and lid switches send other kinds.
bool has_had_input(const Descriptor& device) {
    bool has_had = false;
    std::array<input_event, 64> events{};
    for (ssize_t size = 0; (size = read(device.get(), events.data(), sizeof events)) > 0;) {
        has_had =
            has_had || std::any_of(events.begin(), events.begin() + size / sizeof(input_event),
                                   [](const input_event& event) {
                                       return event.type == EV_KEY || event.type == EV_REL;
                                   });
    }
    return has_had;
}

}  // namespace

Time UserInput::last_input(std::span<const std::string> ignored, Time now) {
    if (std::chrono::abs(now - looked_at_) > look_interval) {
        look_for_devices();
        looked_at_ = now;
    }
    for (const auto& [path, device] : input_devices_) {
        if (has_had_input(device)) last_input_ = now;
    }

    // The kernel notes when a terminal was last read from, to within 8 seconds.
    std::vector<Path> terminals = entries_of(devices_ / "pts");
    terminals.insert(terminals.end(), consoles_.begin(), consoles_.end());
    Time latest = last_input_;
    for (const Path& path : terminals) {
        const auto names_it = [&](const std::string& start) {
            return path.string().starts_with(start);
        };
        struct stat info {};
        if (path.filename() == "ptmx" || std::ranges::any_of(ignored, names_it) ||
            stat(path.c_str(), &info) != 0)
            continue;
        latest = std::max(latest, Time{Seconds{static_cast<double>(info.st_atime)}});
    }
    return std::min(latest, now);
}

// A device that was unplugged and is back has the same path and is another file.
void UserInput::look_for_devices() {
    std::erase_if(input_devices_, [](const auto& entry) {
        struct stat info {};
        return fstat(entry.second.get(), &info) != 0 || info.st_nlink == 0;
    });
    for (const Path& path : entries_of(devices_ / "input")) {
        if (!path.filename().string().starts_with("event") || input_devices_.contains(path))
            continue;
        Descriptor device{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
        if (device) input_devices_[path] = std::move(device);
    }
    consoles_ = entries_of(devices_);
    std::erase_if(consoles_, [](const Path& path) {
        const std::string name = path.filename().string();
        return !name.starts_with("tty") || !parse_integer(name.substr(3));
    });
}

}  // namespace divvy
