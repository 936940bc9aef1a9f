// The task's CUDA context. The driver is found at run time, so no toolkit is needed.
#include <boinc_api.h>
#include <dlfcn.h>

#include "divvy/app.h"
#include "gate/environment.h"

namespace {

constexpr int no_cuda_device = 100;

// The gate stands in for dlsym too, and so puts a green context in the primary one's place.
template <class... Arguments>
int call_driver(void* driver, const char* name, Arguments... arguments) {
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
    return function == nullptr ? no_cuda_device : function(arguments...);
}

// Below 0 for a task that BOINC gave no NVIDIA GPU.
int cuda_ordinal() {
    namespace gate = divvy::gate;
    if (const int ordinal = gate::number_from_environment(gate::variable::cuda_device);
        ordinal >= 0)
        return ordinal;
    if (boinc_is_standalone() != 0) return 0;
    APP_INIT_DATA task;
    boinc_get_init_data(task);
    return std::strcmp(task.gpu_type, GPU_TYPE_NVIDIA) == 0 ? task.gpu_device_num : -1;
}

}  // namespace

int divvy_cuda_context(CUctx_st** context) {
    const int ordinal = cuda_ordinal();
    void* const driver = ordinal < 0 ? nullptr : dlopen("libcuda.so.1", RTLD_NOW);
    if (driver == nullptr) return no_cuda_device;
    int device = 0;
    CUctx_st* primary = nullptr;
    int status = call_driver(driver, "cuInit", 0U);
    if (status == 0) status = call_driver(driver, "cuDeviceGet", &device, ordinal);
    if (status == 0) status = call_driver(driver, "cuDevicePrimaryCtxRetain", &primary, device);
    if (status == 0) status = call_driver(driver, "cuCtxSetCurrent", primary);
    return status == 0 ? call_driver(driver, "cuCtxGetCurrent", context) : status;
}
