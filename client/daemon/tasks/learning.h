// Learning from tasks as they run and end.
#pragma once

#include <string_view>

#include "daemon/core/store.h"

namespace divvy {

// For a task that has failed on `gpu`. If the lack of double precision may be the cause and another
// card has it, the task is made ready to start afresh there, and this says so.
bool retry_with_fp64(Context& context, Store& store, Project& project, Task& task, const Gpu& gpu,
                     std::string_view errors);

// `gpu` is null for a CPU task.
void learn_from_success(Context& context, Store& store, Project& project, const Task& task,
                        const Gpu* gpu);

}  // namespace divvy
