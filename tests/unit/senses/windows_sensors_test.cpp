// Windows' sources, against stand-ins that write at the offsets of Microsoft's and AMD's headers.
#include <gmock/gmock.h>

#include <array>
#include <cstring>

#include "sensors/adlx.h"
#include "sensors/wddm.h"

namespace divvy {
namespace {

template <class T>
T field_at(const void* record, int offset) {
    T value{};
    std::memcpy(&value, static_cast<const char*>(record) + offset, sizeof(T));
    return value;
}

void set_field(void* record, int offset, std::uint32_t value) {
    std::memcpy(static_cast<char*>(record) + offset, &value, sizeof value);
}

// The first adapter is Microsoft's software one, which is on no bus.
int enumerate_adapters(void* list) {
    void* const adapters = field_at<void*>(list, 8);
    set_field(list, 0, 2);
    set_field(adapters, 0, 10);
    set_field(adapters, 20, 11);
    set_field(adapters, 24, 0xC2F3);
    return 0;
}

int query_adapter(void* query) {
    void* const data = field_at<void*>(query, 8);
    const std::pair kind{field_at<int>(query, 4), field_at<int>(query, 16)};
    if (field_at<int>(query, 0) != 11) return -1;
    if (kind == std::pair{6, 12}) {
        set_field(data, 0, 0x2B);
    } else if (kind == std::pair{3, 24}) {
        set_field(data, 4, 2);
    } else if (kind == std::pair{62, 64}) {
        set_field(data, 48, 1200);
        set_field(data, 52, 999);
        set_field(data, 56, 655);
    } else if (kind == std::pair{63, 40}) {
        set_field(data, 24, 3000);
    } else {
        return -1;
    }
    return 0;
}

DriverCalls stand_in_gdi() {
    return DriverCalls{[](std::string_view name) {
        return reinterpret_cast<void*>(name == "D3DKMTEnumAdapters2" ? enumerate_adapters
                                                                     : query_adapter);
    }};
}

TEST(Wddm, GivesAnAdaptersTemperatureFanAndMemoryButNoWatts) {
    const std::vector<Adapter> adapters = list_adapters(stand_in_gdi());
    ASSERT_EQ(adapters.size(), 1U);
    EXPECT_EQ(adapters[0].pci_address, "0000:2b:00.0");
    const SensorSample sample = read_adapter(stand_in_gdi(), adapters[0]);
    EXPECT_EQ(sample.readings, (SensorReadings{.celsius = 65.5, .fan_percent = 40}));
    EXPECT_EQ(sample.dedicated_memory, Bytes{std::int64_t{8} << 30});
}

TEST(Wddm, TakesEachProcesssBusiestEngineOnItsOwnCard) {
    const std::string card = "luid_0x00000000_0x0000C2F3_phys_0";
    const GpuCounters counters{{{"pid_8_" + card + "_eng_0_engtype_3D", 25},
                                {"pid_8_" + card + "_eng_1_engtype_Compute_0", 50},
                                {"pid_8_" + card + "_eng_2_engtype_Copy", 90},
                                {"pid_8_" + card + "_eng_3_engtype_VideoDecode", 12.5},
                                {"pid_9_luid_0x00000000_0x0000AAAA_phys_0_eng_0_engtype_3D", 99}},
                               {{"pid_8_" + card, 1000}},
                               {{card, 3000}}};
    const CardUse use = uses_in(counters, list_adapters(stand_in_gdi())).at(0);
    ASSERT_EQ(use.programs.size(), 1U);
    const ProgramUse& program = use.programs[0];
    EXPECT_EQ(
        std::tuple(program.pid, program.compute, program.video, program.memory, use.memory_used),
        std::tuple(8, 0.5, 0.125, Bytes{1000}, Bytes{3000}));
}

// An object of ADLX's begins with the address of its table of methods.
struct AdlxObject {
    explicit AdlxObject(std::initializer_list<std::pair<int, void*>> functions) {
        for (const auto& [place, function] : functions) methods.at(place) = function;
    }

    void** table = methods.data();
    std::array<void*, 19> methods{};
};

template <class Lambda>
void* address_of(Lambda lambda) {
    return reinterpret_cast<void*>(+lambda);
}

int give(void** out, AdlxObject& object) {
    *out = &object;
    return 0;
}

int start_adlx(std::uint64_t /*version*/, void** out) {
    static AdlxObject metrics{
        {1, address_of([](void*) { return 0; })},
        {9, address_of([](void*, double* watts) { return *watts = 150, 0; })},
        {10, address_of([](void*, double* watts) { return *watts = 190, 0; })}};
    static AdlxObject monitoring{
        {18, address_of([](void*, void*, void** found) { return give(found, metrics); })}};
    static AdlxObject gpu{{9, address_of([](void*, const char** id) {
                               return *id = R"(PCI\VEN_1002&DEV_744C\6&a1)", 0;
                           })}};
    static AdlxObject list{
        {3, address_of([](void*) { return 1; })},
        {11, address_of([](void*, int, void** found) { return give(found, gpu); })}};
    static AdlxObject system{
        {1, address_of([](void*, void** found) { return give(found, list); })},
        {9, address_of([](void*, void** found) { return give(found, monitoring); })}};
    return give(out, system);
}

TEST(Adlx, GivesTheBoardsPowerOfTheCardThatIsMeant) {
    const DriverCalls adlx{[](const char*) { return reinterpret_cast<void*>(start_adlx); }};
    EXPECT_EQ(AdlxCard(adlx, R"(PCI\VEN_1002&DEV_744C\6&A1)").watts(), 190);
    EXPECT_EQ(AdlxCard(adlx, R"(PCI\VEN_1002&DEV_164E\4&B2)").watts(), std::nullopt);
    EXPECT_EQ(AdlxCard(DriverCalls{"no such library"}, "PCI").watts(), std::nullopt);
}

}  // namespace
}  // namespace divvy
