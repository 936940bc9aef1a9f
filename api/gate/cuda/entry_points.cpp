// Stands in for the driver's functions by each way in which an app obtains them: by linking, by
// name, and from cuGetProcAddress, which is how the CUDA runtime does, static or shared.
#include "gate/cuda/entry_points.h"

#include <cstring>
#include <span>

#include "gate/cuda/calls.h"
#include "gate/interposing.h"
#include "gate/library_names.h"

namespace divvy::gate::cuda {
namespace {

enum class Id {
#define ENUMERATE(exported, ...) exported,
    DIVVY_HOOKED_CUDA(ENUMERATE)
#undef ENUMERATE
        count
};

struct EntryPoint {
    const char* exported;
    const char* name;
    int version;
    bool is_per_thread;
    void* hook;
    std::atomic<void*> real;
};

std::span<EntryPoint> entry_points();

template <Id Which, const auto& Handler, class... Parameters>
Status hook(Parameters... arguments) {
    EntryPoint& entry = entry_points()[static_cast<std::size_t>(Which)];
    if (entry.real == nullptr && driver_library() != nullptr)
        entry.real = real_lookup(driver_library(), entry.exported);
    auto* const real = reinterpret_cast<Status (*)(Parameters...)>(entry.real.load());
    if (real == nullptr) return not_initialized;
    return Handler(real, entry.is_per_thread ? per_thread_stream() : nullptr, arguments...);
}

}  // namespace

namespace calls {

// The driver is asked again for the version whose parameters are known. If it then gives another
// function, this is a later one, which passes untouched.
constexpr auto look_up = [](auto real, Handle /*default_stream*/, const char* name, void** found,
                            int version, std::uint64_t flags, auto... outcome) {
    const Status status = real(name, found, version, flags, outcome...);
    if (status != success || found == nullptr || *found == nullptr) return status;
    for (EntryPoint& entry : entry_points()) {
        if (std::strcmp(entry.name, name) != 0) continue;
        void* known = nullptr;
        real(name, &known, entry.version, entry.is_per_thread ? 2U : 1U, decltype(outcome){}...);
        if (known != *found) continue;
        // A driver that an app has brought along may itself have been given the hook.
        if (known != entry.hook) entry.real = known;
        *found = entry.hook;
        break;
    }
    return status;
};

}  // namespace calls

// NOLINTBEGIN(bugprone-macro-parentheses): a type takes none
#define HOOK(exported, Type, handler) \
    static_cast<std::add_pointer_t<Type>>(hook<Id::exported, calls::handler>)
// NOLINTEND(bugprone-macro-parentheses)

namespace {

std::span<EntryPoint> entry_points() {
#define DESCRIBE(exported, name, version, is_per_thread, count, Type, handler) \
    {#exported,                                                                \
     #name,                                                                    \
     version,                                                                  \
     is_per_thread,                                                            \
     reinterpret_cast<void*>(HOOK(exported, Type, handler)),                   \
     nullptr},
    static std::array<EntryPoint, static_cast<std::size_t>(Id::count)> all{
        {DIVVY_HOOKED_CUDA(DESCRIBE)}};
#undef DESCRIBE
    return all;
}

}  // namespace

void* stand_in_for(const char* name, void* found) {
    for (const EntryPoint& entry : entry_points()) {
        if (std::strcmp(entry.exported, name) != 0) continue;
        return is_function_of(library::cuda, name, found) ? entry.hook : found;
    }
    return found;
}

// NOLINTBEGIN(readability-identifier-naming): the names are the driver's
#define STAND_IN(exported, name, version, is_per_thread, count, Type, handler) \
    DIVVY_EXPORT(exported, count, Type, (HOOK(exported, Type, handler)))
DIVVY_HOOKED_CUDA(STAND_IN)
// NOLINTEND(readability-identifier-naming)

}  // namespace divvy::gate::cuda
