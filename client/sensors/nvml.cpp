#include "sensors/nvml.h"

#include <algorithm>
#include <map>
#include <vector>

namespace divvy {
namespace {

// The layouts and numbers of nvml.h.
constexpr int not_found = 6;
constexpr int too_small = 7;

struct NvmlTemperature {
    unsigned version = 12 | 1U << 24;  // its size, and 1
    int sensor = 0;
    int celsius = 0;
};

struct NvmlMemory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};

struct NvmlProcess {
    unsigned pid;
    unsigned long long memory;  // all bits are set where it is not known
    unsigned gpu_instance;
    unsigned compute_instance;
};

struct NvmlUtilization {
    unsigned pid;
    unsigned long long microseconds;
    unsigned compute;
    unsigned memory;
    unsigned encoder;
    unsigned decoder;
};

// `fill` takes the room and its size, and says how many there are.
template <class Item, class Fill>
std::optional<std::vector<Item>> list_of(Fill fill) {
    constexpr unsigned most = 1 << 14;
    for (unsigned room = 128; room <= most; room *= 4) {
        std::vector<Item> items(room);
        unsigned count = room;
        const int status = fill(items.data(), &count);
        if (status == too_small) continue;
        if (status != 0 && status != not_found) break;
        items.resize(status == 0 ? std::min(count, room) : 0);
        return items;
    }
    return std::nullopt;
}

// Some drivers fill the rest of the room with zeroes, or with figures above 100.
void add_samples(const std::vector<NvmlUtilization>& samples, std::map<int, ProgramUse>& programs) {
    std::map<int, int> counts;
    for (const NvmlUtilization& sample : samples) {
        if (sample.pid == 0 || std::max({sample.compute, sample.encoder, sample.decoder}) > 100)
            continue;
        ProgramUse& program = programs[static_cast<int>(sample.pid)];
        const double weight = 1.0 / ++counts[static_cast<int>(sample.pid)];
        program.compute = std::lerp(program.compute, sample.compute / 100.0, weight);
        program.video =
            std::lerp(program.video, std::max(sample.encoder, sample.decoder) / 100.0, weight);
    }
}

}  // namespace

NvmlCard::NvmlCard(DriverCalls nvml, std::string pci_address)
    : nvml_{std::move(nvml)},
      pci_address_{std::move(pci_address)},
      is_initialised_{nvml_.call("nvmlInit_v2")} {
    if (!is_initialised_ ||
        !nvml_.call("nvmlDeviceGetHandleByPciBusId_v2", pci_address_.c_str(), &card_))
        card_ = nullptr;
}

NvmlCard::~NvmlCard() {
    if (is_initialised_) nvml_.call("nvmlShutdown");
}

std::optional<double> NvmlCard::unsigned_figure(const char* name) const {
    unsigned figure = 0;
    return nvml_.call(name, card_, &figure) ? std::optional<double>{figure} : std::nullopt;
}

std::optional<double> NvmlCard::read_temperature() const {
    if (NvmlTemperature asked; nvml_.call("nvmlDeviceGetTemperatureV", card_, &asked))
        return asked.celsius;
    unsigned celsius = 0;
    return nvml_.call("nvmlDeviceGetTemperature", card_, 0, &celsius)
               ? std::optional<double>{celsius}
               : std::nullopt;
}

SensorSample NvmlCard::read(const SensorRequest& request, Seconds now) {
    SensorSample sample{.readings = {.celsius = read_temperature(),
                                     .fan_percent = unsigned_figure("nvmlDeviceGetFanSpeed")}};
    // Older cards give the power of one instant, which may fall in a pause of the tasks.
    unsigned long long millijoules = 0;
    const bool has_energy = request.wants_power &&
                            nvml_.call("nvmlDeviceGetTotalEnergyConsumption", card_, &millijoules);
    sample.readings.watts = energy_.watts(
        has_energy ? std::optional{static_cast<double>(millijoules) / 1000} : std::nullopt, now);
    if (!sample.readings.watts) {
        if (const std::optional<double> milliwatts = unsigned_figure("nvmlDeviceGetPowerUsage"))
            sample.readings.watts = *milliwatts / 1000;
    }
    if (NvmlMemory memory{}; nvml_.call("nvmlDeviceGetMemoryInfo", card_, &memory)) {
        sample.readings.memory_used = Bytes{static_cast<std::int64_t>(memory.used)};
        sample.dedicated_memory = Bytes{static_cast<std::int64_t>(memory.total)};
    }
    return sample;
}

std::optional<CardUse> NvmlCard::read_use(bool wants_use, Time now) {
    const auto processes = list_of<NvmlProcess>([&](NvmlProcess* room, unsigned* count) {
        const int status =
            nvml_.status_of("nvmlDeviceGetComputeRunningProcesses_v3", card_, count, room);
        return status != DriverCalls::missing
                   ? status
                   : nvml_.status_of("nvmlDeviceGetComputeRunningProcesses_v2", card_, count, room);
    });
    const Time since = std::clamp(std::exchange(use_read_at_, now), now - Seconds{1.5}, now);
    const auto samples = list_of<NvmlUtilization>([&](NvmlUtilization* room, unsigned* count) {
        const auto microseconds =
            static_cast<unsigned long long>(1e6 * since.time_since_epoch().count());
        return wants_use ? nvml_.status_of("nvmlDeviceGetProcessUtilization", card_, room, count,
                                           microseconds)
                         : DriverCalls::missing;
    });
    if (!processes && !samples) return std::nullopt;

    std::map<int, ProgramUse> programs;
    for (const NvmlProcess& process : processes.value_or(std::vector<NvmlProcess>{})) {
        programs[static_cast<int>(process.pid)].memory = {
            std::max<std::int64_t>(0, static_cast<std::int64_t>(process.memory))};
    }
    if (samples) add_samples(*samples, programs);
    CardUse use{.pci_address = pci_address_, .has_times = samples.has_value(), .is_sampled = true};
    for (const auto& [pid, program] : programs) use.programs.emplace_back(program).pid = pid;
    return use;
}

}  // namespace divvy
