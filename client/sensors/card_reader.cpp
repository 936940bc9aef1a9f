#include "sensors/card_reader.h"

#include "gate/library_names.h"

namespace divvy {
namespace {

// Each reading starts a driver's wait before sleep anew. That wait is 5 to 15 s.
constexpr Seconds time_to_fall_asleep{30};

}  // namespace

CardReader CardReader::of(const std::string& pci_address, bool is_nvidias) {
    Sources sources{sleep_watch(pci_address), card_sensors(pci_address)};
    if (is_nvidias) {
        sources.open_nvml = [pci_address] {
            return std::make_unique<NvmlCard>(DriverCalls{gate::library::nvml}, pci_address);
        };
    }
    return CardReader{std::move(sources)};
}

SensorSample CardReader::read(const SensorRequest& request, Seconds now) {
    const Sleep sleep = sources_.sleep();
    const bool keeps_off = sleep == Sleep::asleep || (sleep == Sleep::able && request.lets_sleep);
    if (sleep == Sleep::asleep) {
        last_ = {.is_asleep = true};
        read_at_.reset();
    } else if (!keeps_off || !read_at_ || now - *read_at_ > time_to_fall_asleep) {
        last_ = read_sources(request, now);
        read_at_ = now;
    }
    if (keeps_off) nvml_.reset();
    SensorSample sample = last_;
    last_.uses.clear();
    return sample;
}

// The open driver for NVIDIA's cards has no such library, but the system's sensors.
SensorSample CardReader::read_sources(const SensorRequest& request, Seconds now) {
    if (!nvml_ && sources_.open_nvml &&
        (!nvml_failed_at_ || now - *nvml_failed_at_ > time_to_fall_asleep))
        nvml_ = sources_.open_nvml();
    SensorSample sample = nvml_ && nvml_->is_open() ? nvml_->read(request, now) : SensorSample{};
    if (sample.readings == SensorReadings{}) {
        if (std::exchange(nvml_, nullptr)) nvml_failed_at_ = now;
        return sources_.system(now);
    }
    if (system_lists_nvidias_users) return sample;
    if (const auto use = nvml_->read_use(request.wants_use, std::chrono::system_clock::now()))
        sample.uses.push_back(*use);
    return sample;
}

}  // namespace divvy
