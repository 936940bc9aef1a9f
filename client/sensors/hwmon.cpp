#include "sensors/hwmon.h"

#include <algorithm>
#include <array>

#include "model/base/text.h"

namespace divvy {
namespace {

std::optional<double> number_in(const Path& file) {
    return parse_number(trim(text_of_file(file)));
}

std::optional<Bytes> bytes_in(const Path& file) {
    const std::optional<double> count = number_in(file);
    return count >= 0 && count < 1e15 ? std::optional{Bytes{1}.times(*count)} : std::nullopt;
}

// One sensor, as in "temp2", with the files whose names begin so.
struct Channel {
    Path folder;
    std::string name;
    std::string label;

    Path file(std::string_view item) const { return folder / fmt::format("{}_{}", name, item); }
};

// In the order of their numbers.
std::vector<Channel> channels_in(const std::vector<Path>& folders, std::string_view kind) {
    std::vector<Channel> all;
    for (const Path& folder : folders) {
        std::map<int, Channel> channels;
        for (const Path& path : entries_of(folder)) {
            const std::string file = path.filename().string();
            const std::string name = file.substr(0, file.find('_'));
            const auto number =
                name.starts_with(kind) ? parse_integer(name.substr(kind.size())) : std::nullopt;
            if (number) channels.try_emplace(*number, Channel{folder, name});
        }
        for (auto& [number, channel] : channels) {
            channel.label = lower_case(trim(text_of_file(channel.file("label"))));
            all.push_back(channel);
        }
    }
    return all;
}

// Those whose labels are among `labels`, in that order. An empty one stands for no label.
std::vector<Path> inputs_labelled(const std::vector<Channel>& channels,
                                  std::initializer_list<std::string_view> labels) {
    std::vector<Path> files;
    for (const std::string_view label : labels) {
        for (const Channel& channel : channels) {
            if (channel.label == label && path_exists(channel.file("input")))
                files.push_back(channel.file("input"));
        }
    }
    return files;
}

// Intel labels each package, and AMD's Tctl may be offset from the true Tdie.
std::vector<Path> package_inputs(const Path& folder) {
    const std::vector<Channel> channels = channels_in({folder}, "temp");
    std::vector<Path> files;
    for (const Channel& channel : channels) {
        if (channel.label.starts_with("package id")) files.push_back(channel.file("input"));
    }
    if (files.empty()) files = inputs_labelled(channels, {"tdie"});
    if (files.empty()) files = inputs_labelled(channels, {"tctl"});
    if (!files.empty()) return files;
    for (const Channel& channel : channels) files.push_back(channel.file("input"));
    return files;
}

bool is_cpu_sensor(std::string_view name) {
    constexpr auto drivers =
        std::to_array<std::string_view>({"coretemp", "k8temp", "k10temp", "zenpower",
                                         "x86_pkg_temp", "soc_thermal", "soc-thermal"});
    return std::ranges::count(drivers, name) > 0 || name.starts_with("cpu");
}

}  // namespace

Sleep sleep_of(const Path& device) {
    if (text_of_file(device / "power/runtime_status").starts_with("suspend")) return Sleep::asleep;
    return file_says(device / "power/control", "auto") ? Sleep::able : Sleep::unable;
}

// Drivers give 0 for a sensor that is not fitted, and 511 degrees for a card that does not answer.
std::optional<double> celsius_in(const Path& file) {
    const std::optional<double> thousandths = number_in(file);
    if (!thousandths || *thousandths == 0 || *thousandths < -60e3 || *thousandths > 200e3)
        return std::nullopt;
    return *thousandths / 1000;
}

void CardHwmon::find_files() {
    const std::vector<Path> folders = entries_of(device_ / "hwmon");
    // Users mean the edge. Only a card that lacks it is read at its hottest spot.
    temperatures_ =
        inputs_labelled(channels_in(folders, "temp"), {"edge", "pkg", "gpu", "", "junction"});
    energies_ = inputs_labelled(channels_in(folders, "energy"), {"card", "", "pkg"});
    powers_.clear();
    for (const Channel& channel : channels_in(folders, "power")) {
        for (const char* item : {"average", "input"}) {
            if (path_exists(channel.file(item))) powers_.push_back(channel.file(item));
        }
    }
    tachometers_.clear();
    for (const Channel& fan : channels_in(folders, "fan")) {
        if (const std::optional<double> top = number_in(fan.file("max")); top > 0)
            tachometers_.push_back({fan.file("input"), *top});
    }
    drives_.clear();
    for (const Channel& fan : channels_in(folders, "pwm"))
        drives_.push_back({fan.folder / fan.name, number_in(fan.file("max")).value_or(255)});
    // Only AMD's processors with a built-in GPU have a north bridge's voltage.
    const bool is_built_in = !inputs_labelled(channels_in(folders, "in"), {"vddnb"}).empty();
    dedicated_memory_ = is_built_in ? std::nullopt : bytes_in(device_ / "mem_info_vram_total");
}

std::optional<double> CardHwmon::read_power(Seconds now) {
    for (const Path& file : powers_) {
        if (const std::optional<double> microwatts = number_in(file); microwatts > 0)
            return *microwatts / 1e6;
    }
    std::optional<double> best;
    for (const Path& file : energies_) {
        const std::optional<double> microjoules = number_in(file);
        const std::optional<double> watts = meters_[file].watts(
            microjoules ? std::optional{*microjoules / 1e6} : std::nullopt, now);
        if (!best) best = watts;
    }
    return best;
}

// What is heard is the speed. The drive reads 0 on some cards whose fans turn, and 30% on some
// whose fans stand still.
std::optional<double> CardHwmon::read_fan() const {
    for (const std::vector<Fan>* fans : {&tachometers_, &drives_}) {
        std::optional<double> fastest;
        for (const auto& [file, top_speed] : *fans) {
            if (const std::optional<double> speed = number_in(file); speed >= 0 && top_speed > 0)
                fastest =
                    std::max(fastest, std::optional{std::min(100.0, 100 * *speed / top_speed)});
        }
        if (fastest) return fastest;
    }
    return std::nullopt;
}

// The files get new names when the driver is loaded again.
SensorSample CardHwmon::read(Seconds now) {
    constexpr Seconds between_searches{60};
    const bool has_moved = !temperatures_.empty() && !path_exists(temperatures_.front());
    const bool has_none = temperatures_.empty() && powers_.empty() && energies_.empty();
    if (!found_at_ || has_moved || now - *found_at_ > (has_none ? Seconds{5} : between_searches)) {
        find_files();
        found_at_ = now;
    }
    return {.readings = {temperatures_.empty() ? std::nullopt : celsius_in(temperatures_.front()),
                         read_power(now), read_fan(), bytes_in(device_ / "mem_info_vram_used")},
            .dedicated_memory = dedicated_memory_};
}

std::vector<Path> cpu_temperature_files(const Path& classes) {
    std::vector<Path> files;
    for (const Path& folder : entries_of(classes / "hwmon")) {
        if (!is_cpu_sensor(trim(text_of_file(folder / "name")))) continue;
        std::ranges::copy(package_inputs(folder), std::back_inserter(files));
    }
    if (!files.empty()) return files;
    for (const Path& zone : entries_of(classes / "thermal")) {
        if (is_cpu_sensor(trim(text_of_file(zone / "type")))) files.push_back(zone / "temp");
    }
    return files;
}

}  // namespace divvy
