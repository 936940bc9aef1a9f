#include "app/gate_link.h"

#include <dlfcn.h>

#include <cstdlib>

#include "gate/environment.h"

namespace divvy::app {
namespace {

// By its path, since a wrapper may have dropped the preload that makes its names global.
template <class Function>
Function* gate_function(const char* name) {
    const char* const path = std::getenv(gate::variable::library);
    void* const library = path == nullptr ? nullptr : dlopen(path, RTLD_NOW);
    return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

std::optional<gate::AppView> view_from_gate() {
    static const auto fill = gate_function<decltype(divvy_gate_view)>("divvy_gate_view");
    gate::AppView view;
    return fill != nullptr && fill(&view, sizeof view) ? std::optional{view} : std::nullopt;
}

void yield_to_gate() {
    static const auto yield = gate_function<decltype(divvy_gate_yield)>("divvy_gate_yield");
    if (yield != nullptr) yield();
}

}  // namespace divvy::app
