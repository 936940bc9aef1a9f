#include "sensors/system_sensors.h"

#include "host/system/win32.h"

#include <pdh.h>
#include <pdhmsg.h>
#include <setupapi.h>

#include <algorithm>
#include <array>
#include <memory>

#include "sensors/adlx.h"
#include "sensors/wddm.h"

namespace divvy {
namespace {

// The query stays open for as long as the process lives.
class Counters {
public:
    Counters() { PdhOpenQueryW(nullptr, 0, &query_); }

    PDH_HCOUNTER add(const wchar_t* path) const {
        PDH_HCOUNTER counter = nullptr;
        PdhAddEnglishCounterW(query_, path, 0, &counter);
        return counter;
    }

    void collect() const { PdhCollectQueryData(query_); }

private:
    PDH_HQUERY query_ = nullptr;
};

// A rate has no value before it has been collected twice.
CounterValues values_of(PDH_HCOUNTER counter) {
    DWORD size = 0;
    DWORD count = 0;
    const auto fill = [&](PDH_FMT_COUNTERVALUE_ITEM_W* room) {
        return static_cast<DWORD>(
            PdhGetFormattedCounterArrayW(counter, PDH_FMT_DOUBLE, &size, &count, room));
    };
    if (counter == nullptr || fill(nullptr) != PDH_MORE_DATA) return {};
    std::vector<PDH_FMT_COUNTERVALUE_ITEM_W> items(size / sizeof(PDH_FMT_COUNTERVALUE_ITEM_W) + 1);
    if (fill(items.data()) != ERROR_SUCCESS) return {};
    CounterValues values;
    for (const auto& [name, value] : std::span{items}.first(count)) {
        const bool is_valid =
            value.CStatus == PDH_CSTATUS_VALID_DATA || value.CStatus == PDH_CSTATUS_NEW_DATA;
        values.emplace_back(narrow(name), is_valid ? value.doubleValue : 0);
    }
    return values;
}

// A display adapter, as Plug and Play knows it.
class PnpDevice {
public:
    explicit PnpDevice(const std::string& pci_address) {
        for (DWORD index = 0; SetupDiEnumDeviceInfo(list_, index, &device_) != 0; ++index) {
            const std::optional<DWORD> bus = property<DWORD>(SPDRP_BUSNUMBER);
            const std::optional<DWORD> place = property<DWORD>(SPDRP_ADDRESS);
            is_found_ = bus && place &&
                        pci_address == fmt::format("0000:{:02x}:{:02x}.{:x}", *bus, *place >> 16,
                                                   *place & 0xFFFF);
            if (is_found_) return;
        }
    }

    // Nothing says whether a card that is awake could sleep.
    Sleep sleep() {
        const auto power =
            is_found_ ? property<CM_POWER_DATA>(SPDRP_DEVICE_POWER_DATA) : std::nullopt;
        return power && power->PD_MostRecentPowerState > PowerDeviceD0 ? Sleep::asleep
                                                                       : Sleep::able;
    }

    std::string instance_id() {
        std::array<wchar_t, 512> text{};
        if (is_found_)
            SetupDiGetDeviceInstanceIdW(list_, &device_, text.data(), text.size(), nullptr);
        return narrow(text.data());
    }

private:
    template <class T>
    std::optional<T> property(DWORD name) {
        T value{};
        const bool is_read = SetupDiGetDeviceRegistryPropertyW(list_, &device_, name, nullptr,
                                                               reinterpret_cast<BYTE*>(&value),
                                                               sizeof value, nullptr) != 0;
        return is_read ? std::optional{value} : std::nullopt;
    }

    // GUID_DEVCLASS_DISPLAY
    static constexpr GUID displays{
        0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};

    HDEVINFO list_ = SetupDiGetClassDevsW(&displays, nullptr, nullptr, DIGCF_PRESENT);
    SP_DEVINFO_DATA device_{.cbSize = sizeof(SP_DEVINFO_DATA)};
    bool is_found_ = false;
};

struct WindowsCard {
    explicit WindowsCard(const std::string& pci_address) {
        for (const Adapter& each : list_adapters(gdi)) {
            if (each.pci_address == pci_address && !adapter) adapter = each;
        }
        const std::string id = PnpDevice{pci_address}.instance_id();
        if (id.starts_with("PCI\\VEN_1002")) amd.emplace(DriverCalls{"amdadlx64.dll"}, id);
    }

    DriverCalls gdi{"gdi32.dll"};
    std::optional<Adapter> adapter;
    std::optional<AdlxCard> amd;
};

}  // namespace

const bool system_lists_nvidias_users = true;

SensorSource card_sensors(const std::string& pci_address) {
    return [pci_address, card = std::shared_ptr<WindowsCard>{}](Seconds /*now*/) mutable {
        if (!card) card = std::make_shared<WindowsCard>(pci_address);
        SensorSample sample =
            card->adapter ? read_adapter(card->gdi, *card->adapter) : SensorSample{};
        if (card->amd) sample.readings.watts = card->amd->watts();
        return sample;
    };
}

// Without a driver of its own, a program has only the firmware's thermal zones. Many of those give
// a constant, so a zone counts only once it has moved.
SensorSource cpu_sensors() {
    constexpr double zero_celsius = 273.15;
    const Counters counters;
    return [counters, zones = counters.add(LR"(\Thermal Zone Information(*)\Temperature)"),
            first = std::map<std::string, std::optional<double>>{}](Seconds /*now*/) mutable {
        counters.collect();
        SensorSample sample;
        for (const auto& [zone, kelvins] : values_of(zones)) {
            std::optional<double>& constant = first.try_emplace(zone, kelvins).first->second;
            if (constant != kelvins) constant.reset();
            if (!constant && kelvins > zero_celsius) {
                sample.readings.celsius =
                    std::max(sample.readings.celsius, std::optional{kelvins - zero_celsius});
            }
        }
        return sample;
    };
}

SensorSource gpu_users() {
    const Counters counters;
    return [counters, engines = counters.add(LR"(\GPU Engine(*)\Utilization Percentage)"),
            processes = counters.add(LR"(\GPU Process Memory(*)\Dedicated Usage)"),
            cards = counters.add(LR"(\GPU Adapter Memory(*)\Dedicated Usage)"),
            adapters = list_adapters(DriverCalls{"gdi32.dll"})](Seconds /*now*/) {
        counters.collect();
        return SensorSample{
            .uses =
                uses_in({values_of(engines), values_of(processes), values_of(cards)}, adapters)};
    };
}

std::function<Sleep()> sleep_watch(const std::string& pci_address) {
    return [device = PnpDevice{pci_address}]() mutable { return device.sleep(); };
}

}  // namespace divvy
