// What the sensors and other programs' use allow just now, as far as a plan depends on it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/base/units.h"

namespace divvy {

// A limit that holds for a while.
struct Shrinkage {
    Share limit = Share::whole();
    std::string reason;
    std::string program;  // that is the cause. Only callers with the password are told

    friend bool operator==(const Shrinkage&, const Shrinkage&) = default;
};

inline std::string with_program(const std::string& reason, const std::string& program) {
    return program.empty() ? reason : reason + " (" + program + ')';
}

struct VideoMemory {
    Bytes for_tasks;  // all of them together, beside what other programs hold
    // Other programs hold no more than a desktop does, so a task may try for the whole card.
    bool may_try_alone = true;
    // They have run short, so tasks that do not fit quit at once.
    bool is_short = false;

    friend bool operator==(const VideoMemory&, const VideoMemory&) = default;
};

struct GpuSenses {
    bool is_awaited = false;  // the first answer is about to come
    Shrinkage shrinkage;      // a limit of 0 suspends the tasks, which stay in memory
    bool sees_others = false;
    bool has_other_user = false;
    std::optional<VideoMemory> memory;

    friend bool operator==(const GpuSenses&, const GpuSenses&) = default;
};

struct Senses {
    std::map<std::string, GpuSenses> gpus;  // by id
    Shrinkage cpus;                         // the part of the time in which CPU tasks may run

    GpuSenses of(const std::string& gpu_id) const {
        const auto found = gpus.find(gpu_id);
        return found == gpus.end() ? GpuSenses{} : found->second;
    }

    friend bool operator==(const Senses&, const Senses&) = default;
};

}  // namespace divvy
