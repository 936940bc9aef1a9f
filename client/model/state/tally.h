// What a task has been given and has used over all of its runs, work that was done twice included.
#pragma once

#include <algorithm>
#include <optional>

#include "model/base/units.h"

namespace divvy {

struct Tally {
    Time began;
    Seconds earlier{};  // that it had run for under another client
    Seconds ran{};
    Seconds redone{};  // of its elapsed time, by going back to a checkpoint

    // Each of these is a figure summed over the time for which it ran.
    Seconds share{};   // of the device, for its whole batch
    Seconds beside{};  // other tasks on the device
    Seconds batch{};   // tasks in its lane, itself included
    Seconds mixed{};   // 1 while another project's are among those
    Seconds device{};  // its part of all that ran on the device

    // As the gate measured them, in time on the whole GPU.
    std::optional<Seconds> busy;
    Seconds batch_busy{};

    double joules = 0;
    Seconds metered{};  // for which the card told its power
    Bytes video_memory;

    Seconds wall() const { return earlier + ran; }
    double mean_of(Seconds sum) const { return ran > Seconds{0} ? sum / ran : 0; }
};

// Whether a task's wall time is worth showing apart from its weighted time.
inline bool differ(Seconds wall, Seconds weighted) {
    return std::chrono::abs(wall - weighted) > std::max(Seconds{1}, 0.02 * wall);
}

}  // namespace divvy
