#include "gate/app_link.h"

#include <algorithm>
#include <cstring>

#include "gate/pacing/pacer.h"

using divvy::gate::AppView;
using divvy::gate::Pacer;

bool divvy_gate_view(AppView* view, std::size_t size) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr) return false;
    const AppView whole = pacer->view();
    std::memcpy(view, &whole, std::min(size, sizeof whole));
    return true;
}

void divvy_gate_yield() {
    if (Pacer* const pacer = Pacer::of_this_process()) pacer->yield();
}
