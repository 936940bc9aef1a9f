// What Windows' display driver model tells of any vendor's card: its sensors, and the names under
// which the performance counters list its users.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gpu/driver_calls.h"
#include "model/state/sensors.h"

namespace divvy {

struct Adapter {
    std::uint32_t handle = 0;
    std::string luid;  // as in a counter's instance: "0x00000000_0x0000c2f3"
    std::string pci_address;
};

// `gdi` is gdi32.dll. The handles stay open for as long as the process lives.
std::vector<Adapter> list_adapters(const DriverCalls& gdi);

// Its power is given only as a part of an unknown limit, and so is left out.
SensorSample read_adapter(const DriverCalls& gdi, const Adapter& adapter);

// The values of one counter, by the names of its instances.
using CounterValues = std::vector<std::pair<std::string, double>>;

struct GpuCounters {
    CounterValues engine_percent;  // GPU Engine, Utilization Percentage
    CounterValues process_bytes;   // GPU Process Memory, Dedicated Usage
    CounterValues adapter_bytes;   // GPU Adapter Memory, Dedicated Usage
};

std::vector<CardUse> uses_in(const GpuCounters& counters, std::span<const Adapter> adapters);

}  // namespace divvy
