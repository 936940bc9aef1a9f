// Finished tasks, for a terminal.
#pragma once

#include <span>

#include "model/state/finished_task.h"
#include "view/style.h"

namespace divvy {

// "20 s", or "20 s (weighted 5 s)" where the two differ.
std::string run_time_phrase(Seconds wall, Seconds weighted);

// "poem (opencl_ati)"
std::string app_phrase(const WorkKind& kind);

Strings render_finished_list(std::span<const FinishedTask> tasks, const Style& style);

// With its error output, if it has that.
Strings render_finished_task(const FinishedTask& task, const Style& style);

}  // namespace divvy
