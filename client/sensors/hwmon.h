// The sensors that Linux lists in sysfs, for a card and for the CPUs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/system/files.h"
#include "model/state/sensors.h"
#include "sensors/energy_meter.h"

namespace divvy {

inline constexpr const char* pci_devices_folder = "/sys/bus/pci/devices";

// A device that is `able` may be put to sleep, and reading its sensors would keep it from that.
enum class Sleep { unable, able, asleep };
Sleep sleep_of(const Path& device);

class CardHwmon {
public:
    // `device` is the card's folder among the PCI devices.
    explicit CardHwmon(Path device) : device_{std::move(device)} {}

    SensorSample read(Seconds now);

private:
    struct Fan {
        Path speed;
        double top_speed = 0;
    };

    void find_files();
    std::optional<double> read_power(Seconds now);
    std::optional<double> read_fan() const;

    Path device_;
    std::optional<Seconds> found_at_;
    // Each kind has the best first.
    std::vector<Path> temperatures_;
    std::vector<Path> powers_;
    std::vector<Path> energies_;
    std::vector<Fan> tachometers_;
    std::vector<Fan> drives_;
    std::map<Path, EnergyMeter> meters_;
    std::optional<Bytes> dedicated_memory_;
};

// The files for the CPUs' packages. The hottest counts.
std::vector<Path> cpu_temperature_files(const Path& classes = "/sys/class");
std::optional<double> celsius_in(const Path& file);

}  // namespace divvy
