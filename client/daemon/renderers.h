// Programs under divvy-run: handing them the frame page, and knowing whether any is there.
#pragma once

#include <map>
#include <optional>

#include "daemon/context.h"
#include "gate/frame_page.h"
#include "gpu/shared_memory.h"
#include "host/child_process.h"
#include "model/plan.h"

namespace divvy {

class Renderers {
public:
    explicit Renderers(Context& context) : context_{context} {}

    // Renderers find a client by the number of its GUI RPC port.
    Result<> listen(int port);

    // Leads a task's gate to the page.
    void add_to(Environment& environment) const;

    void follow(const Plan& plan);

private:
    struct Caller {
        Descriptor socket;
        Watch hang_up;
    };

    gate::FramePage& page() const { return *static_cast<gate::FramePage*>(memory_->data()); }
    void welcome();
    void part_with(int index);
    void note_presence();

    Context& context_;
    std::optional<SharedMemory> memory_;
    Descriptor listener_;
    std::optional<Watch> arrivals_;
    std::map<int, Caller> callers_;
};

}  // namespace divvy
