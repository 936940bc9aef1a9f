// One card's sensors and users, by NVIDIA's management library.
#pragma once

#include <string>

#include "gpu/driver_calls.h"
#include "model/state/sensors.h"
#include "sensors/energy_meter.h"
#include "wire/app/sensor_report.h"

namespace divvy {

// The card cannot sleep for as long as this lives.
class NvmlCard {
public:
    NvmlCard(DriverCalls nvml, std::string pci_address);
    NvmlCard(const NvmlCard&) = delete;
    ~NvmlCard();

    // False if the library is missing, or does not know the card.
    bool is_open() const { return card_ != nullptr; }

    SensorSample read(const SensorRequest& request, Seconds now);
    // Absent if the card tells nothing of its users.
    std::optional<CardUse> read_use(bool wants_use, Time now);

private:
    std::optional<double> unsigned_figure(const char* name) const;
    std::optional<double> read_temperature() const;

    DriverCalls nvml_;
    std::string pci_address_;
    bool is_initialised_;
    void* card_ = nullptr;
    EnergyMeter energy_;
    Time use_read_at_;
};

}  // namespace divvy
