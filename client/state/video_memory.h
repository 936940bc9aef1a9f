// Learns how much video memory each app version really takes on each card.
#pragma once

#include <optional>
#include <string>

#include "model/state/state.h"
#include "state/effects.h"

namespace divvy {

struct VideoMemorySeen {
    TaskId task;
    std::string gpu_id;
    Bytes peak;
    bool is_final = false;       // the task has run for long, and has left the card
    std::optional<Build> build;  // for a task that has been reported by now
};

Effects apply(State& state, const VideoMemorySeen& event, Time now);

// Absent until a task of that version, or of a later one, has been measured on the card.
std::optional<Bytes> measured_video_memory(const AppVersion& version, const AppVersionStats* stats,
                                           const std::string& gpu_id);

}  // namespace divvy
