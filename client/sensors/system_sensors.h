// What the operating system itself offers, whoever made the card. Each source is to be read about
// once a second, with the time on a steady clock.
#pragma once

#include <functional>
#include <string>

#include "model/state/sensors.h"
#include "sensors/hwmon.h"

namespace divvy {

using SensorSource = std::function<SensorSample(Seconds now)>;

// None of these touches a card before it is first read.
SensorSource card_sensors(const std::string& pci_address);
SensorSource cpu_sensors();
SensorSource gpu_users();

// Asking does not wake the card.
std::function<Sleep()> sleep_watch(const std::string& pci_address);

// Windows lists the users of every vendor's cards, and Linux those of all but NVIDIA's.
extern const bool system_lists_nvidias_users;

}  // namespace divvy
