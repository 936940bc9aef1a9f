// The page that the client shares with one task alone: what its gates report, and where they keep
// their budget once they have left the GPU's page. Nothing in it is trusted beyond that task.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gate/control_page.h"
#include "gpu/shared_memory.h"
#include "model/base/units.h"

namespace divvy {

struct Slowdown {
    Seconds taken{};
    Seconds fastest{};
};

// What has happened since the last look.
struct GateActivity {
    Seconds busy{};
    // For how long the same launch has been running, by the client's own clock.
    Seconds longest_launch{};
    bool was_held = false;  // by its budget or by another task
    bool has_launched = false;
};

class TaskPage {
public:
    static Result<TaskPage> create(int seat);

    gate::ControlPage& page() const { return *static_cast<gate::ControlPage*>(memory_.data()); }
    const gate::Seat& seat() const { return page().seats[seat_]; }
    const std::string& path() const { return memory_.path(); }

    // `passed` is the time since the last call.
    GateActivity take_activity(Seconds passed);
    Slowdown take_slowdown() const;

    std::optional<Seconds> longest_kernel() const;
    std::optional<Seconds> executing_since() const;
    std::vector<int> pids(bool only_busy) const;

private:
    TaskPage(SharedMemory memory, int seat) : memory_{std::move(memory)}, seat_{seat} {}

    SharedMemory memory_;
    int seat_;
    std::uint64_t busy_counted_ = 0;
    std::uint32_t holds_counted_ = 0;
    std::uint32_t launches_counted_ = 0;
    std::optional<Seconds> last_executing_since_;
    Seconds same_launch_for_{};
};

}  // namespace divvy
