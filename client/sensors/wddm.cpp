#include "sensors/wddm.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "model/base/text.h"
#include "sensors/drm_usage.h"

namespace divvy {
namespace {

// The layouts and numbers of d3dkmthk.h, which mingw-w64 lacks.
struct AdapterInfo {
    std::uint32_t handle;
    std::uint32_t luid_low;
    std::uint32_t luid_high;
    std::uint32_t sources;
    std::int32_t prefers_regions;
};

struct AdapterList {
    std::uint32_t count;
    AdapterInfo* adapters;
};

struct AdapterQuery {
    std::uint32_t handle;
    std::uint32_t type;
    void* data;
    std::uint32_t size;
};

struct SegmentSizes {
    static constexpr std::uint32_t type = 3;
    std::uint64_t dedicated_video;
    std::uint64_t dedicated_system;
    std::uint64_t shared_system;
};

struct AdapterAddress {
    static constexpr std::uint32_t type = 6;
    std::uint32_t bus;
    std::uint32_t device;
    std::uint32_t function;
};

struct PerformanceData {
    static constexpr std::uint32_t type = 62;
    std::uint32_t physical_index;
    std::array<std::uint64_t, 5> clocks_and_bandwidths;
    std::uint32_t fan_rpm;
    std::uint32_t power_permille;
    std::uint32_t tenths_of_degree;
    std::uint8_t power_state_override;
};

struct PerformanceLimits {
    static constexpr std::uint32_t type = 63;
    std::uint32_t physical_index;
    std::array<std::uint64_t, 2> bandwidths;
    std::uint32_t top_fan_rpm;
    std::uint32_t top_temperature;
    std::uint32_t warning_temperature;
};

template <class Data>
std::optional<Data> ask(const DriverCalls& gdi, std::uint32_t handle) {
    Data data{};
    AdapterQuery query{handle, Data::type, &data, sizeof data};
    return gdi.call("D3DKMTQueryAdapterInfo", static_cast<void*>(&query)) ? std::optional{data}
                                                                          : std::nullopt;
}

bool is_of(const std::string& instance, const Adapter& adapter) {
    return contains(lower_case(instance), "luid_" + adapter.luid);
}

int pid_in(const std::string& instance) {
    return parse_integer(between(instance, "pid_", "_").value_or("")).value_or(0);
}

Bytes as_bytes(double count) {
    return Bytes{1}.times(std::clamp(count, 0.0, 1e15));
}

}  // namespace

std::vector<Adapter> list_adapters(const DriverCalls& gdi) {
    std::array<AdapterInfo, 64> room{};
    AdapterList list{room.size(), room.data()};
    std::vector<Adapter> adapters;
    if (!gdi.call("D3DKMTEnumAdapters2", static_cast<void*>(&list))) return adapters;
    for (const AdapterInfo& info :
         std::span{room}.first(std::min<std::size_t>(list.count, room.size()))) {
        const std::optional<AdapterAddress> address = ask<AdapterAddress>(gdi, info.handle);
        if (!address) continue;
        adapters.push_back({info.handle,
                            fmt::format("0x{:08x}_0x{:08x}", info.luid_high, info.luid_low),
                            fmt::format("0000:{:02x}:{:02x}.{:x}", address->bus, address->device,
                                        address->function)});
    }
    return adapters;
}

SensorSample read_adapter(const DriverCalls& gdi, const Adapter& adapter) {
    SensorSample sample;
    if (const auto sizes = ask<SegmentSizes>(gdi, adapter.handle))
        sample.dedicated_memory = Bytes{static_cast<std::int64_t>(sizes->dedicated_video)};
    const auto data = ask<PerformanceData>(gdi, adapter.handle);
    if (!data) return sample;
    if (data->tenths_of_degree > 0) sample.readings.celsius = data->tenths_of_degree / 10.0;
    const auto limits = ask<PerformanceLimits>(gdi, adapter.handle);
    if (limits && limits->top_fan_rpm > 0)
        sample.readings.fan_percent = std::min(100.0, 100.0 * data->fan_rpm / limits->top_fan_rpm);
    return sample;
}

// An engine's instance reads "pid_8_luid_0x00000000_0x0000C2F3_phys_0_eng_0_engtype_3D".
std::vector<CardUse> uses_in(const GpuCounters& counters, std::span<const Adapter> adapters) {
    std::vector<CardUse> uses;
    for (const Adapter& adapter : adapters) {
        CardUse card{adapter.pci_address};
        std::map<int, ProgramUse> programs;
        for (const auto& [instance, percent] : counters.engine_percent) {
            if (!is_of(instance, adapter)) continue;
            ProgramUse& program = programs[pid_in(instance)];
            const std::string name = instance + '\n';
            const EngineKind kind = kind_of_engine(between(name, "engtype_", "\n").value_or(""));
            if (kind == EngineKind::copy) continue;
            double& part = kind == EngineKind::video ? program.video : program.compute;
            part = std::clamp(percent / 100, part, 1.0);
        }
        if (programs.empty()) continue;
        for (const auto& [instance, bytes] : counters.process_bytes) {
            if (is_of(instance, adapter)) programs[pid_in(instance)].memory += as_bytes(bytes);
        }
        for (const auto& [instance, bytes] : counters.adapter_bytes) {
            if (is_of(instance, adapter))
                card.memory_used = card.memory_used.value_or(Bytes{}) + as_bytes(bytes);
        }
        for (const auto& [pid, program] : programs) card.programs.emplace_back(program).pid = pid;
        uses.push_back(std::move(card));
    }
    return uses;
}

}  // namespace divvy
