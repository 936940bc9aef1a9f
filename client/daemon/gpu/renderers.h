// Programs under divvy-run: handing them the frame page, and knowing whether any is there.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "daemon/core/inputs.h"
#include "daemon/core/log.h"
#include "gate/frame_page.h"
#include "gpu/shared_memory.h"
#include "host/process/child_process.h"
#include "model/plan/plan.h"

namespace divvy {

class Renderers {
public:
    Renderers(EventLoop& loop, Log& log, WatchedInputs& inputs)
        : loop_{loop}, log_{log}, inputs_{inputs} {}

    // Renderers find a client by the number of its GUI RPC port.
    Result<> listen(int port);

    // Leads a task's gate to the page.
    void add_to(Environment& environment) const;

    void follow(const Plan& plan);
    bool has_any() const { return !present_.empty(); }

private:
    // Where renderers call, and are lent an entry of the page until they hang up.
    class RendererListener;
    Result<> open_listener(int port, const SharedMemory& page);

    gate::FramePage& page() const { return *static_cast<gate::FramePage*>(memory_->data()); }
    void note_arrival(int index);
    void note_departure(int index);
    void note_presence();

    EventLoop& loop_;
    Log& log_;
    WatchedInputs& inputs_;
    std::optional<SharedMemory> memory_;
    std::shared_ptr<RendererListener> listener_;
    std::set<int> present_;
};

}  // namespace divvy
