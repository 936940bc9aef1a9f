#include "history/gpu_tables.h"

#include <algorithm>

namespace divvy {
namespace {

void with_sensor_fields(auto& sensors, auto use) {
    use(sensors.mean.celsius, sensors.mean.watts, sensors.mean.fan_percent,
        sensors.mean.memory_used, sensors.peak_celsius, sensors.time);
}

}  // namespace

std::vector<GpuHistory> stored_gpu_histories(Database& database) {
    std::vector<GpuHistory> histories;
    Statement uses = database.prepare(
        "SELECT project_url, project_name, held_seconds, busy_seconds FROM gpu_uses "
        "WHERE start = ? AND gpu = ? ORDER BY rowid");
    for (Statement rows = database.prepare("SELECT * FROM gpu_periods ORDER BY start, rowid");
         rows.next();) {
        UsePeriod period;
        std::string id;
        rows.read(period.start, id);
        auto history = std::ranges::find(histories, id, &GpuHistory::id);
        if (history == histories.end()) history = histories.insert(history, {id});
        rows.read(history->label, history->name);
        with_sensor_fields(period.sensors, [&](auto&... fields) { rows.read(fields...); });
        for (uses.with(period.start, id); uses.next();) {
            ProjectUse& use = period.uses.emplace_back();
            uses.read(use.project_url, use.project_name, use.held, use.busy);
        }
        history->periods.push_back(std::move(period));
    }
    return histories;
}

void store_gpu_histories(Database& database, const std::vector<GpuHistory>& histories, Time now) {
    Statement add_period =
        database.prepare("REPLACE INTO gpu_periods VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    Statement add_use = database.prepare("REPLACE INTO gpu_uses VALUES (?, ?, ?, ?, ?, ?)");
    for (const GpuHistory& history : histories) {
        for (const UsePeriod& period : history.periods) {
            with_sensor_fields(period.sensors, [&](const auto&... fields) {
                add_period.run(period.start, history.id, history.label, history.name, fields...);
            });
            for (const auto& [url, name, held, busy] : period.uses)
                add_use.run(period.start, history.id, url, name, held, busy);
        }
        if (history.periods.empty()) continue;
        // As in memory, a card's old periods go only when it has new ones.
        const Time oldest = history.periods.back().start - history_length;
        for (const char* table : {"gpu_periods", "gpu_uses"}) {
            database
                .prepare(fmt::format("DELETE FROM {} WHERE gpu = ? AND (start <= ? OR start > ?)",
                                     table))
                .run(history.id, oldest, std::max(now, history.periods.back().start));
        }
    }
}

}  // namespace divvy
