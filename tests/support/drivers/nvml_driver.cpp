// NVIDIA's management library. Only the card at the PCI address in TEST_DISPLAY drives a display.
//
// It has sensors while there is a file of TEST_GPU_STATE's name plus ".sensors", with lines such as
// "celsius 60". thermal_card.py writes that. In the folder of that name plus ".memory", a file that
// is named for a process says how many bytes that has of the card's memory.
#include <cstdio>
#include <filesystem>
#include <optional>
#include <thread>

#include "simulated_gpu.h"
#include "simulated_work.h"

namespace {

// The numbers and layouts of nvml.h.
constexpr int not_supported = 3;
constexpr int not_found = 6;
constexpr int too_small = 7;

struct Memory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};

struct ProcessInfo {
    unsigned pid;
    unsigned long long used_memory;
    unsigned gpu_instance;
    unsigned compute_instance;
};

struct ProcessSample {
    unsigned pid;
    unsigned long long time_stamp;
    unsigned sm;
    unsigned memory;
    unsigned encoder;
    unsigned decoder;
};

std::optional<double> written(const std::string& wanted) {
    std::ifstream file{simulated::setting("TEST_GPU_STATE") + ".sensors"};
    double figure = 0;
    for (std::string name; file >> name >> figure;) {
        if (name == wanted) return figure;
    }
    return std::nullopt;
}

template <class T>
int give(const std::string& name, T* figure) {
    while (written("hangs")) std::this_thread::sleep_for(std::chrono::milliseconds{100});
    const std::optional<double> value = written(name);
    if (value) *figure = static_cast<T>(*value);
    return value ? 0 : not_supported;
}

// A process that has ended holds nothing.
std::vector<ProcessInfo> memory_holders() {
    std::vector<ProcessInfo> holders;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator{
             simulated::setting("TEST_GPU_STATE") + ".memory", error}) {
        const std::string pid = entry.path().filename().string();
        unsigned long long bytes = 0;
        if (std::ifstream{entry.path()} >> bytes &&
            std::filesystem::exists("/proc/" + pid + "/exe", error))
            holders.push_back({static_cast<unsigned>(std::stoul(pid)), bytes});
    }
    return holders;
}

template <class Item>
int give_list(const std::vector<Item>& items, Item* room, unsigned* count) {
    if (std::exchange(*count, static_cast<unsigned>(items.size())) < items.size()) return too_small;
    std::ranges::copy(items, room);
    return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's
extern "C" {

int nvmlInit_v2() {
    return 0;
}

int nvmlSystemGetDriverVersion(char* text, unsigned room) {
    return std::snprintf(text, room, "580.178.04") > 0 ? 0 : 1;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, std::string** card) {
    *card = new std::string{address};
    return 0;
}

int nvmlDeviceGetDisplayActive(const std::string* card, int* is_active) {
    *is_active = *card == simulated::setting("TEST_DISPLAY") ? 1 : 0;
    return 0;
}

// TEST_CONNECTED_BRAND gives every card that brand, and a display that is connected.
int nvmlDeviceGetDisplayMode(void* /*card*/, int* is_connected) {
    *is_connected = simulated::setting("TEST_CONNECTED_BRAND").empty() ? 0 : 1;
    return 0;
}

int nvmlDeviceGetBrand(void* /*card*/, int* brand) {
    *brand = std::stoi('0' + simulated::setting("TEST_CONNECTED_BRAND"));
    return 0;
}

int nvmlDeviceGetTemperature(void* /*card*/, int /*sensor*/, unsigned* celsius) {
    return give("celsius", celsius);
}

int nvmlDeviceGetPowerUsage(void* /*card*/, unsigned* milliwatts) {
    return give("milliwatts", milliwatts);
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*card*/, unsigned long long* millijoules) {
    return give("millijoules", millijoules);
}

int nvmlDeviceGetFanSpeed(void* /*card*/, unsigned* percent) {
    return give("fan", percent);
}

int nvmlDeviceGetMemoryInfo(void* /*card*/, Memory* memory) {
    memory->used = 0;
    for (const ProcessInfo& holder : memory_holders()) memory->used += holder.used_memory;
    const int status = give("memory", &memory->total);
    memory->used = std::min(memory->used, memory->total);
    memory->free = memory->total - memory->used;
    return status;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*card*/, unsigned* count, ProcessInfo* room) {
    return written("memory") ? give_list(memory_holders(), room, count) : not_supported;
}

// The samples are of the time since this process last asked.
int nvmlDeviceGetProcessUtilization(void* /*card*/, ProcessSample* room, unsigned* count,
                                    unsigned long long last_seen) {
    if (!written("lists_use")) return not_supported;
    static std::map<int, simulated::Nanoseconds> before = simulated::work_by_process();
    static simulated::Nanoseconds then = simulated::raw_now();
    const simulated::Nanoseconds passed = simulated::raw_now() - then + 1;
    then += passed;
    std::vector<ProcessSample> samples;
    for (const auto& [pid, work] : simulated::work_by_process()) {
        const auto percent =
            (100 * (work - std::exchange(before[pid], work)) + passed / 2) / passed;
        if (percent <= 0) continue;
        samples.push_back({static_cast<unsigned>(pid), last_seen + 1,
                           static_cast<unsigned>(std::min<simulated::Nanoseconds>(percent, 100))});
    }
    return samples.empty() ? not_found : give_list(samples, room, count);
}
}
// NOLINTEND(readability-identifier-naming)
