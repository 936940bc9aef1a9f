#include "sensors/system_sensors.h"

#include <algorithm>

#include "sensors/process_scan-posix.h"

namespace divvy {

const bool system_lists_nvidias_users = false;

SensorSource card_sensors(const std::string& pci_address) {
    return [card = CardHwmon{Path{pci_devices_folder} / pci_address}](Seconds now) mutable {
        return card.read(now);
    };
}

SensorSource cpu_sensors() {
    return [files = std::vector<Path>{}](Seconds /*now*/) mutable {
        if (files.empty()) files = cpu_temperature_files();
        SensorSample sample;
        for (const Path& file : files)
            sample.readings.celsius = std::max(sample.readings.celsius, celsius_in(file));
        if (!sample.readings.celsius) files.clear();
        return sample;
    };
}

SensorSource gpu_users() {
    return [scan = ProcessScan{}](Seconds now) mutable {
        return SensorSample{.uses = scan.read(now)};
    };
}

std::function<Sleep()> sleep_watch(const std::string& pci_address) {
    return [device = Path{pci_devices_folder} / pci_address] { return sleep_of(device); };
}

}  // namespace divvy
