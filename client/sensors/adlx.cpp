#include "sensors/adlx.h"

#include <cstdint>

#include "model/base/text.h"

namespace divvy {
namespace {

// The places of methods in the tables of ADLX's interfaces, which later versions only add to.
enum class Method {
    release = 1,
    system_gpus = 1,
    system_monitoring = 9,
    list_size = 3,
    list_gpu_at = 11,
    gpu_instance_id = 9,
    monitoring_metrics = 18,
    metrics_chip_power = 9,
    metrics_board_power = 10,
};

// Version 1.0, so that every driver that has the library takes it.
constexpr std::uint64_t adlx_version = std::uint64_t{1} << 48;

// Its result is 0 for success.
template <class... Arguments>
int invoke(void* object, Method method, Arguments... arguments) {
    void* const function = (*static_cast<void***>(object))[static_cast<int>(method)];
    return reinterpret_cast<int (*)(void*, Arguments...)>(function)(object, arguments...);
}

}  // namespace

AdlxCard::AdlxCard(const DriverCalls& adlx, const std::string& instance_id) {
    void* system = nullptr;
    void* gpus = nullptr;
    if (instance_id.empty() || !adlx.call("ADLXInitialize", adlx_version, &system) ||
        invoke(system, Method::system_gpus, &gpus) != 0 ||
        invoke(system, Method::system_monitoring, &monitoring_) != 0)
        return;
    for (int index = invoke(gpus, Method::list_size) - 1; index >= 0; --index) {
        void* gpu = nullptr;
        const char* name = nullptr;
        if (invoke(gpus, Method::list_gpu_at, index, &gpu) == 0 &&
            invoke(gpu, Method::gpu_instance_id, &name) == 0 &&
            lower_case(name).starts_with(lower_case(instance_id)))
            gpu_ = gpu;
    }
}

// Newer cards tell the whole board's power, and older ones only the chip's.
std::optional<double> AdlxCard::watts() const {
    void* metrics = nullptr;
    if (gpu_ == nullptr || invoke(monitoring_, Method::monitoring_metrics, gpu_, &metrics) != 0)
        return std::nullopt;
    std::optional<double> found;
    for (const Method method : {Method::metrics_chip_power, Method::metrics_board_power}) {
        if (double figure = 0; invoke(metrics, method, &figure) == 0 && figure > 0) found = figure;
    }
    invoke(metrics, Method::release);
    return found;
}

}  // namespace divvy
