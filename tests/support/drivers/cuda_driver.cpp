// A CUDA driver for the simulated GPU. It has TEST_CUDA_GPUS cards of 132 SMs, listed against the
// order of their PCI addresses. With TEST_GREEN_IS_HOLLOW, a green context succeeds and confines
// nothing. TEST_STATED_SMS has a card state another size.
// This file has its devices and contexts.
#include "cuda_state.h"
#include "gate/library_names.h"

using namespace test_cuda;

namespace {

int card_count() {
    return std::atoi(simulated::setting("TEST_CUDA_GPUS").c_str());
}

// A later version of a function has a suffix, and so has one whose default stream is per thread.
Status look_up(const char* name, void** found, int version, std::uint64_t flags) {
    const std::string base = name;
    const bool is_early = (base == "cuGetProcAddress" && version < 12000) ||
                          (base == "cuMemcpyBatchAsync" && version < 13000);
    for (const char* suffix : {"_v2_ptsz", "_ptsz", "_v2", ""}) {
        if ((flags != 2 && std::strstr(suffix, "_ptsz") != nullptr) || (is_early && *suffix != 0))
            continue;
        *found = os::unhooked(divvy::gate::library::cuda, (base + suffix).c_str());
        if (*found != nullptr) return 0;
    }
    return not_found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuGetProcAddress(const char* name, void** found, int version, std::uint64_t flags) {
    return look_up(name, found, version, flags);
}
Status cuGetProcAddress_v2(const char* name, void** found, int version, std::uint64_t flags, int*) {
    return look_up(name, found, version, flags);
}

Status cuInit(unsigned) {
    if (simulated::reaches_mps()) {
        const double percentage =
            std::stod(simulated::setting("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"));
        process().mps_sms = static_cast<int>(percentage * all_sms / 100) / 2 * 2;
    }
    return card_count() > 0 ? 0 : 100;
}
Status cuDriverGetVersion(int* version) {
    return answer(version, 13000);
}
Status cuDeviceGetCount(int* count) {
    return answer(count, card_count());
}
Status cuDeviceGet(int* device, int ordinal) {
    return ordinal < card_count() ? answer(device, ordinal) : 101;
}
Status cuDeviceGetName(char* name, int room, int device) {
    return std::snprintf(name, room, "Test CUDA card %d", device) > 0 ? 0 : invalid;
}
Status cuDeviceGetPCIBusId(char* text, int room, int device) {
    return std::snprintf(text, room, "0000:%02X:00.0", card_count() - device) > 0 ? 0 : invalid;
}
Status cuDeviceGetUuid(char* bytes, int device) {
    return answer(bytes, static_cast<char>(0xA0 + device));
}
Status cuDeviceTotalMem_v2(std::size_t* bytes, int) {
    return answer(bytes, 12ULL << 30);
}
Status cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
    return answer(free, 11ULL << 30) + cuDeviceTotalMem_v2(total, 0);
}
Status cuDeviceGetAttribute(int* value, int name, int) {
    using namespace divvy::gate::cuda;
    const std::string sms = simulated::setting("TEST_STATED_SMS");
    return answer(value, name == multiprocessors ? (sms.empty() ? all_sms : std::stoi(sms))
                         : name == clock_khz     ? 1'980'000
                         : name == major_version ? 9
                                                 : 0);
}

Status cuDevicePrimaryCtxRetain(Handle* context, int device) {
    return simulated::is_broken() ? 46 : answer(context, &process().primaries.at(device));
}
Status cuDevicePrimaryCtxRelease(int) {
    return 0;
}
Status cuCtxCreate_v2(Handle* context, unsigned, int device) {
    return answer(context, thread().contexts.emplace_back(new Context{device}));
}
Status cuCtxDestroy_v2(Handle context) {
    return answer(&static_cast<Context*>(context)->is_destroyed, true);
}
Status cuCtxGetCurrent(Handle* context) {
    return answer(context, thread().contexts.back());
}
Status cuCtxSetCurrent(Handle context) {
    return answer(&thread().contexts.back(), static_cast<Context*>(context));
}
Status cuCtxPushCurrent_v2(Handle context) {
    return answer(&thread().contexts.emplace_back(), static_cast<Context*>(context));
}
Status cuCtxPopCurrent_v2(Handle* context) {
    *context = thread().contexts.back();
    thread().contexts.pop_back();
    return 0;
}
Status cuCtxGetDevice(int* device) {
    return answer(device, current().device);
}

Status cuDeviceGetDevResource(int, Resource* whole, int) {
    return answer(&whole->multiprocessors, all_sms);
}
Status cuDevSmResourceSplitByCount(Resource* parts, unsigned* count, const Resource*, Resource*,
                                   unsigned, unsigned least) {
    const unsigned size = (least + 7) / 8 * 8;
    *count = std::min(*count, all_sms / size);
    for (unsigned i = 0; i < *count; ++i) parts[i] = {{i}, size};
    return 0;
}
Status cuDevResourceGenerateDesc(Handle* description, Resource* parts, unsigned count) {
    simulated::note("granules from " + std::to_string(parts[0].internal[0]));
    return answer(description, new int{static_cast<int>(parts[0].multiprocessors * count)});
}
Status cuGreenCtxCreate(Handle* green, Handle description, int device, unsigned) {
    const bool is_hollow = !simulated::setting("TEST_GREEN_IS_HOLLOW").empty();
    return answer(green, new Context{device, is_hollow ? all_sms : *static_cast<int*>(description),
                                     false, true});
}
Status cuCtxFromGreenCtx(Handle* context, Handle green) {
    return answer(context, green);
}
}
// NOLINTEND(readability-identifier-naming)
