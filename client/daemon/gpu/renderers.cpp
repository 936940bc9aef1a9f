#include "daemon/gpu/renderers.h"

#include <algorithm>

#include "gate/environment.h"

namespace divvy {

Result<> Renderers::listen(int port) {
    Result<SharedMemory> memory =
        SharedMemory::create(sizeof(gate::FramePage), SharedMemory::Users::all);
    if (!memory) return error_of(memory);
    if (const Result<> opened = open_listener(port, *memory); !opened)
        return failure("divvy-run cannot reach this client: {}", opened.error());
    memory_ = std::move(*memory);
    return {};
}

void Renderers::add_to(Environment& environment) const {
    if (memory_) environment[gate::variable::frame_page] = memory_->path();
}

// Of several frame rates the highest holds, as it is not known which GPU a renderer uses.
void Renderers::follow(const Plan& plan) {
    if (!memory_) return;
    bool has_tasks = false;
    Seconds period{};
    for (const GpuPlan& gpu : plan.gpus) {
        const auto is_there = [&](const Placement& each) {
            return each.assignment && each.assignment->gpu_id == gpu.gpu_id;
        };
        if (!gpu.yield.follow_frames || std::ranges::none_of(plan.placements, is_there)) continue;
        has_tasks = true;
        const Seconds own = gpu.yield.frame_period;
        if (period == Seconds{} || (own > Seconds{} && own < period)) period = own;
    }
    page().has_tasks = has_tasks;
    page().shortest_period = static_cast<gate::Nanoseconds>(period.count() * gate::second);
}

void Renderers::note_arrival(int index) {
    present_.insert(index);
    note_presence();
}

void Renderers::note_departure(int index) {
    page().renderers.at(index).needed_until = 0;
    page().frame_done.ring();
    present_.erase(index);
    note_presence();
}

void Renderers::note_presence() {
    const bool has_renderer = !present_.empty();
    if (inputs_->desktop.has_renderer == has_renderer) return;
    inputs_.edit().desktop.has_renderer = has_renderer;
    log_.info(has_renderer ? "A program under divvy-run is drawing"
                           : "No program under divvy-run is left");
}

}  // namespace divvy
