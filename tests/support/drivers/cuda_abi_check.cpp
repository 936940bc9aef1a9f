// Compiles only if Divvy's own declarations of the CUDA driver agree with NVIDIA's.
#if __has_include(<cudaTypedefs.h>)

// NOLINTNEXTLINE: NVIDIA's switch for the declarations of old versions
#define __CUDA_API_VERSION_INTERNAL
#include <cudaTypedefs.h>

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "gate/cuda/entry_points.h"

namespace divvy::gate::cuda {
namespace {

template <class... Ours, class... Theirs>
constexpr bool passes_alike(Status (* /*ours*/)(Ours...), CUresult (* /*theirs*/)(Theirs...)) {
    return ((sizeof(std::tuple<Ours>) == sizeof(std::tuple<Theirs>)) && ...);
}

// By the version that the gate asks cuGetProcAddress for. Per-thread variants have the same type.
#define CHECK_true(name, version, Type)
#define CHECK_false(name, version, Type) \
    static_assert(passes_alike(std::add_pointer_t<Type>{}, PFN_##name##_v##version{}));
#define CHECK_HOOK(exported, name, version, is_per_thread, count, Type, handler) \
    CHECK_##is_per_thread(name, version, Type)
DIVVY_HOOKED_CUDA(CHECK_HOOK)

#define CHECK_FUNCTION(member, name, ...) \
    static_assert(passes_alike(std::add_pointer_t<__VA_ARGS__>{}, decltype(&::name){}));
DIVVY_CUDA_FUNCTIONS(CHECK_FUNCTION)

static_assert(sizeof(Resource) == sizeof(CUdevResource));
static_assert(offsetof(Resource, multiprocessors) == offsetof(CUdevResource, sm.smCount));
static_assert(sizeof(LaunchConfig) == sizeof(CUlaunchConfig));
static_assert(offsetof(LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(not_ready == CUDA_ERROR_NOT_READY && not_initialized == CUDA_ERROR_NOT_INITIALIZED);
static_assert(int{multiprocessors} == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(int{clock_khz} == CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
static_assert(int{major_version} == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(int{minor_version} == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

}  // namespace
}  // namespace divvy::gate::cuda

#endif
