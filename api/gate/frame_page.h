// The memory through which renderers under divvy-run tell every task's gate when they need the GPU.
#pragma once

#include <array>

#include "gate/system.h"

namespace divvy::gate {

inline constexpr int max_renderers = 16;

// Tasks keep off the GPU from `needed_from` to `needed_until`.
struct Renderer {
    std::atomic<Nanoseconds> frame_done_at;
    std::atomic<Nanoseconds> needed_from;
    std::atomic<Nanoseconds> needed_until;
};

struct FramePage {
    // Set by the client.
    SharedFlag has_tasks;  // otherwise renderers are left alone
    std::atomic<Nanoseconds> shortest_period;

    Bell frame_done;
    std::array<Renderer, max_renderers> renderers;
};

}  // namespace divvy::gate
