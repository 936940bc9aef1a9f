// Reads one card from the best of its sources, and leaves it alone while it sleeps or might.
#pragma once

#include <memory>

#include "sensors/nvml.h"
#include "sensors/system_sensors.h"

namespace divvy {

class CardReader {
public:
    struct Sources {
        std::function<Sleep()> sleep;
        SensorSource system;
        std::function<std::unique_ptr<NvmlCard>()> open_nvml;  // empty for other vendors
    };

    explicit CardReader(Sources sources) : sources_{std::move(sources)} {}
    static CardReader of(const std::string& pci_address, bool is_nvidias);

    SensorSample read(const SensorRequest& request, Seconds now);

private:
    SensorSample read_sources(const SensorRequest& request, Seconds now);

    Sources sources_;
    std::unique_ptr<NvmlCard> nvml_;
    std::optional<Seconds> nvml_failed_at_;
    SensorSample last_;
    std::optional<Seconds> read_at_;
};

}  // namespace divvy
