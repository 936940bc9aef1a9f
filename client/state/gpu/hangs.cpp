#include "state/gpu/hangs.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace divvy {
namespace {

constexpr int strikes_for_quarantine = 4;

// One bad workunit says nothing about its app.
bool is_one_tasks(const HangRecord& record) {
    return record.tasks.size() == 1;
}

auto key_of(const HangRecord& record) {
    return std::tie(record.project_url, record.app, record.gpu_id);
}

bool counts(const HangRecord& record, Time now) {
    return now < record.last_hang + hang_memory;
}

}  // namespace

HangRecord hangs_of(const State& state, const std::string& project_url, const std::string& app,
                    const std::string& gpu_id, Time now) {
    const HangRecord blank{project_url, app, gpu_id};
    const auto found = std::ranges::find(state.hangs, key_of(blank), key_of);
    return found != state.hangs.end() && counts(*found, now) ? *found : blank;
}

Seconds hang_limit(const GpuSettings& settings, const Gpu& gpu, UnitRange units, int tasks_in_lane,
                   const HangRecord& record) {
    if (settings.hang_time == Seconds{0}) return never.time_since_epoch();
    return settings.hang_time * gpu.units() / units.count * tasks_in_lane *
           std::exp2(record.doublings);
}

// The kernel may be merely long, so the next one is given more time.
HangRecord after_hang(HangRecord record, const std::string& task, Strike strike, Time now) {
    constexpr int most_doublings = 3;
    ++record.strikes;
    if (strike == Strike::hang) record.doublings = std::min(record.doublings + 1, most_doublings);
    if (!task.empty() && std::ranges::count(record.tasks, task) == 0) record.tasks.push_back(task);
    record.last_hang = now;
    return record;
}

bool is_quarantined(const HangRecord& record) {
    return record.strikes >= strikes_for_quarantine && !is_one_tasks(record);
}

// Each kill may reset the GPU.
Time next_try(const HangRecord& record) {
    if (is_quarantined(record)) return record.last_hang + hang_memory;
    if (record.strikes < 2 || is_one_tasks(record)) return Time{};
    return record.last_hang + Seconds{30} * std::exp2(record.strikes - 2);
}

// A record has only the time of its last hang, so all of its strikes are taken to be as recent.
Time end_of_rest(const State& state, Time now) {
    constexpr int most_resets = 3;
    constexpr Seconds window{60};
    if (!state.host.platform.starts_with("windows")) return now;
    std::vector<HangRecord> latest_first = state.hangs;
    std::ranges::sort(latest_first, std::greater{}, &HangRecord::last_hang);
    int resets = 0;
    for (const HangRecord& record : latest_first) {
        resets += std::max(1, record.strikes);
        if (resets >= most_resets) return std::clamp(record.last_hang + window, now, now + window);
    }
    return now;
}

void remember(std::vector<HangRecord>& records, const HangRecord& record, Time now) {
    std::erase_if(records, [&](const HangRecord& old) {
        return key_of(old) == key_of(record) || !counts(old, now);
    });
    records.push_back(record);
}

void clear_strikes(State& state, const std::string& project_url, const std::string& app,
                   const std::string& gpu_id, Time now) {
    HangRecord record = hangs_of(state, project_url, app, gpu_id, now);
    if (std::exchange(record.strikes, 0) == 0) return;
    record.tasks.clear();
    remember(state.hangs, record, now);
}

}  // namespace divvy
