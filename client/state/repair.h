// Making sense of a state file that contradicts itself or the disk.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/state/state.h"

namespace divvy {

struct DiskFacts {
    // Of a file in the project's folder; absent if the file is.
    std::function<std::optional<Bytes>(const Project&, const std::string& name)> size_of;
    std::function<bool(int slot)> has_slot;
    bool trusts_sizes = true;
};

struct Repair {
    std::string project;  // its name
    std::string text;
};

struct FoundSlot {
    TaskId task;
    Progress progress;
    std::string account_key;  // in its init_data.xml
};

// Gives each task of a state that was just read its slot and its last checkpoint again. The slots
// know better than the state file, which is not rewritten for progress.
void adopt_slots(State& state, std::span<const FoundSlot> slots);

// Afterwards each task can either go on, perhaps from its start, or be reported.
std::vector<Repair> repair(State& state, const DiskFacts& disk, Time now);

}  // namespace divvy
