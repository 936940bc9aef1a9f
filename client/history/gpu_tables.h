// Who held each GPU, in the history.
#pragma once

#include <vector>

#include "history/database.h"
#include "model/state/gpu_history.h"

namespace divvy {

std::vector<GpuHistory> stored_gpu_histories(Database& database);

// Those periods replace the ones that are stored. Any that are too old, or after `now`, go.
void store_gpu_histories(Database& database, const std::vector<GpuHistory>& histories, Time now);

}  // namespace divvy
