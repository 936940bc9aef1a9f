// Stands in for the ICD loader's functions, since NVIDIA's loader ignores layers, and so does
// Khronos' in an elevated process.
#include <cstring>

#include "gate/interposing.h"
#include "gate/library_names.h"
#include "gate/opencl/layer.h"
#include "gate/opencl/loader.h"

namespace divvy::gate {
namespace {

struct Route {
    cl_icd_dispatch loader{};
    bool needs_hooks = false;
};

const Route& route() {
    static constinit Route only;
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] {
        only.loader = load_opencl(open_library(library::opencl), real_lookup);
        if (only.loader.clGetPlatformIDs == nullptr) return;
        // The gate's thread then comes before the driver's own, which tools know by their order.
        Pacer::of_this_process();
        only.needs_hooks = !leads_to_hooks(only.loader);
        if (only.needs_hooks) install_hooks(&only.loader);
    });
    return only;
}

template <auto Entry, class... Arguments>
auto forward(Arguments... arguments) {
    const auto function = route().loader.*Entry;
    using Result = decltype(function(arguments...));
    const auto hook = route().needs_hooks ? installed_hooks().*Entry : nullptr;
    if (function != nullptr) return (hook != nullptr ? hook : function)(arguments...);
    if constexpr (std::is_pointer_v<Result>) {
        return Result{};
    } else {
        return Result{CL_INVALID_OPERATION};
    }
}

}  // namespace

// A vendor's driver may have functions of the same names, which its loader looks up.
void* opencl_stand_in_for(const char* name, void* found) {
    void* hook = nullptr;
#define FIND(function, count) \
    if (std::strcmp(name, #function) == 0) hook = reinterpret_cast<void*>(&::function);
    DIVVY_HOOKED_OPENCL(FIND)
#undef FIND
    return hook != nullptr && is_function_of(library::opencl, name, found) ? hook : found;
}

}  // namespace divvy::gate

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define OPENCL_STAND_IN(name, count) \
    DIVVY_EXPORT(name, count, decltype(name), divvy::gate::forward<&cl_icd_dispatch::name>)
DIVVY_HOOKED_OPENCL(OPENCL_STAND_IN)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
