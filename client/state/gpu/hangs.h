// When a kernel counts as hung, and what follows for its app on that GPU.
#pragma once

#include <optional>
#include <vector>

#include "model/plan/plan.h"
#include "model/state/hangs.h"
#include "model/state/state.h"
#include "state/gpu/suspects.h"

namespace divvy {

// A record counts for this long after its last hang, and so does a quarantine.
inline constexpr Seconds hang_memory = std::chrono::days{1};

// The app's record on that GPU, which is blank if there is none that counts.
HangRecord hangs_of(const State& state, const std::string& project_url, const std::string& app,
                    const std::string& gpu_id, Time now);

// A kernel takes longer on fewer units, and beside `tasks_in_lane` less one others. Infinite if no
// kernel is to count as hung.
Seconds hang_limit(const GpuSettings& settings, const Gpu& gpu, UnitRange units, int tasks_in_lane,
                   const HangRecord& record);

// `task` is empty for a loss that several tasks shared.
HangRecord after_hang(HangRecord record, const std::string& task, Strike strike, Time now);
bool is_quarantined(const HangRecord& record);
// Before this, no task of the app starts on that GPU.
Time next_try(const HangRecord& record);

// Windows halts at the sixth reset of a driver within a minute. After three hangs in one, of any
// apps on any GPUs, a GPU that has hung rests until that is no longer so.
Time end_of_rest(const State& state, Time now);

// Puts the record in place of its earlier self, and drops those that no longer count.
void remember(std::vector<HangRecord>& records, const HangRecord& record, Time now);

// For an app that has finished a task on that GPU.
void clear_strikes(State& state, const std::string& project_url, const std::string& app,
                   const std::string& gpu_id, Time now);

}  // namespace divvy
