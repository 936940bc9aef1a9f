// Compiled with optimisation whatever the build type: see dlsym.
#include <dlfcn.h>

#include <atomic>

#include "gate/interposing.h"

namespace divvy::gate {
namespace {

using Dlsym = void* (*)(void*, const char*);

Dlsym next_dlsym() {
    static constinit std::atomic<Dlsym> next = nullptr;
    if (next == nullptr) next = reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
    return next;
}

}  // namespace

// Not a tail call, so that RTLD_NEXT means the libraries after this one.
void* real_lookup(void* handle, const char* name) {
    void* volatile found = next_dlsym()(handle, name);
    return found;
}

bool is_function_of(const char* library, const char* name, void* found) {
    void* const loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    return loaded != nullptr && found == real_lookup(loaded, name);
}

void keep_loaded(const void* address) {
    Dl_info library{};
    if (dladdr(address, &library) != 0)
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace divvy::gate

// The C library finds the caller of a lookup without a handle from the return address, so the last
// call here must be compiled as a jump.
extern "C" [[gnu::visibility("default")]] void* dlsym(void* handle, const char* name) noexcept {
    using namespace divvy::gate;
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && may_stand_in_for(name)) {
        void* const found = real_lookup(handle, name);
        return found == nullptr ? nullptr : stand_in_for(name, found);
    }
    return next_dlsym()(handle, name);
}
