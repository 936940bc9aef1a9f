// How much of a card to leave to other programs, from what they are seen to use.
#pragma once

#include <string>
#include <vector>

#include "model/plan/senses.h"
#include "plan/senses/gpu_users.h"

namespace divvy {

struct Yielding {
    // A program that is starved shows less use than it wants. So one that may be gets the whole
    // card for a trial, which tells a game from a video.
    enum class Stage { none, light, trial, all };
    struct Level {
        Seconds time;
        double level;
    };

    Stage stage = Stage::none;
    Seconds since{};      // when this stage began
    Seconds seen_at{};    // when the use that calls for it was last seen
    std::string program;  // that uses most
    OthersUse last;
    std::vector<Level> recent;    // of light use
    std::vector<double> samples;  // the latest, where use is only sampled
    double demand = 0;            // that is left to it

    // Some drivers count a program's wait behind a task as its use. So what was seen before a trial
    // that found only light use calls for no other.
    std::string cleared_program;
    double cleared_use = 0;
    Seconds cleared_until{};

    bool is_active() const { return stage != Stage::none; }
    Shrinkage shrinkage() const;
};

// For each sample, about once a second. `tasks` is how many compute on the card.
Yielding next_step(Yielding yielding, const OthersUse& use, int tasks, Seconds now);
// The same where the driver only samples who runs. Beside tasks a program is then seen now and
// then, in steps of a fifth, so only a trial tells how much it uses.
Yielding next_sampled_step(Yielding yielding, const OthersUse& use, Seconds now);

}  // namespace divvy
