// A file in the slot that says that a run has begun and what it wrote is not known to be on the
// disk. The client writes it before the app starts. If the app stops, its keeper syncs its files
// and removes the mark; if it finishes, the keeper adds the checksums of its outputs.
#pragma once

#include <optional>

#include <vector>
#include "host/app/task_files.h"

namespace divvy {

struct RunMark {
    TaskPlaces places;
    int client_pid = 0;  // 0 if a power cut has emptied the mark
};

Result<> write_run_mark(const RunMark& mark, Durability durability);
std::optional<RunMark> read_run_mark(const Path& slot);

// For the keeper, with the mark as it was before the app started.
void close_run(const std::optional<RunMark>& mark);

// Whether the finish file and the outputs are what they were when the app ended. `sealed` says
// where each output goes, as it may be on its way there.
bool is_finish_whole(const TaskPlaces& places, const std::vector<Path>& sealed);

}  // namespace divvy
