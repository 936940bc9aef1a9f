#include "model/state/work_stats.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace divvy {
namespace {

constexpr Seconds whole_day = std::chrono::days{1};
constexpr double joules_in_kilowatt_hour = 3.6e6;

using KindKey = std::tuple<std::string, std::string, std::string, std::string, int>;

KindKey key_of(const WorkKind& kind) {
    return {kind.device, kind.project_url, kind.app, kind.plan_class, kind.version_num};
}

std::vector<std::string> lines_only_in(const std::vector<std::string>& these,
                                       const std::vector<std::string>& others) {
    std::vector<std::string> lines = these;
    std::erase_if(lines, [&](const auto& line) { return std::ranges::count(others, line) > 0; });
    return lines;
}

// A new version of an app would pass for an effect of the settings, so versions stay apart.
SettingsChange change_between(const SettingsPeriod& before, const SettingsPeriod& after) {
    std::map<KindKey, Comparison> comparisons;
    for (const auto& [period, side] :
         {std::pair{&before, &Comparison::before}, std::pair{&after, &Comparison::after}}) {
        for (const auto& [kind, totals] : period->work) {
            Comparison& comparison = comparisons[key_of(kind)];
            comparison.kind = kind;
            (comparison.*side).add(totals);
        }
    }
    SettingsChange change{after.start, lines_only_in(before.settings, after.settings),
                          lines_only_in(after.settings, before.settings)};
    for (const auto& [key, comparison] : comparisons) change.comparisons.push_back(comparison);
    return change;
}

// Of the logarithm of the rate.
double variance_of_rate(const WorkSums& sums) {
    return sums.scatter() / static_cast<double>(sums.count * (sums.count - 1));
}

}  // namespace

WorkTotals WorkTotals::of(const FinishedTask& task) {
    const bool counts = task.outcome != TaskOutcome::aborted && task.device_time > Seconds{0};
    return {.succeeded = task.outcome == TaskOutcome::succeeded ? 1 : 0,
            .failed = task.outcome == TaskOutcome::failed ? 1 : 0,
            .sums = counts ? WorkSums::of_task(task.credit, task.device_time.count())
                           : WorkSums{.work = task.credit},
            .wall = task.wall,
            .joules = task.joules.value_or(0),
            .metered = task.joules ? task.device_time : Seconds{}};
}

void WorkTotals::add(const WorkTotals& more, int times) {
    succeeded += times * more.succeeded;
    failed += times * more.failed;
    sums.add(more.sums, times);
    wall += times * more.wall;
    joules += times * more.joules;
    metered += times * more.metered;
}

std::vector<KindTotals> without_versions(std::vector<KindTotals> work) {
    std::map<KindKey, KindTotals> merged;
    for (auto& [kind, totals] : work) {
        kind.version_num = 0;
        KindTotals& entry = merged[key_of(kind)];
        entry.kind = kind;
        entry.totals.add(totals);
    }
    work.clear();
    for (const auto& [key, entry] : merged) work.push_back(entry);
    return work;
}

std::vector<SettingsChange> changes_between(const std::vector<SettingsPeriod>& periods) {
    std::vector<SettingsPeriod> kept;
    for (const SettingsPeriod& period : periods) {
        if (!kept.empty() && period.work.empty() && &period != &periods.back()) continue;
        if (!kept.empty() && std::ranges::is_permutation(kept.back().settings, period.settings)) {
            std::ranges::copy(period.work, std::back_inserter(kept.back().work));
        } else {
            kept.push_back(period);
        }
    }
    std::vector<SettingsChange> changes;
    for (std::size_t i = 1; i < kept.size(); ++i)
        changes.push_back(change_between(kept[i - 1], kept[i]));
    return changes;
}

Comparison whole_device(const SettingsChange& change, const WorkKind& kind) {
    Comparison all{
        {.project_name = "All", .device = kind.device, .device_label = kind.device_label}};
    for (const Comparison& each : change.comparisons) {
        if (each.kind.device != kind.device) continue;
        all.before.add(each.before);
        all.after.add(each.after);
    }
    return all;
}

DailyRates rates_over(const WorkTotals& totals, Seconds time) {
    const double days = std::max(time, Seconds{0.001}) / whole_day;
    DailyRates rates{static_cast<double>(totals.succeeded) / days, totals.sums.work / days};
    if (totals.metered > Seconds{0})
        rates.kilowatt_hours = totals.joules / joules_in_kilowatt_hour / days;
    return rates;
}

std::optional<DailyRates> rates_while_running(const WorkTotals& totals) {
    if (totals.sums.count <= 0) return std::nullopt;
    DailyRates rates = rates_over(totals, Seconds{totals.sums.time});
    rates.kilowatt_hours = rates_over(totals, totals.metered).kilowatt_hours;
    return rates;
}

Verdict verdict_on(const Comparison& comparison) {
    constexpr std::int64_t least_tasks = 5;
    // Tasks that are all alike still share the weather of their day.
    constexpr double least_margin = 0.01;
    constexpr double widest_sameness = 0.05;
    const WorkSums& before = comparison.before.sums;
    const WorkSums& after = comparison.after.sums;
    const std::int64_t fewer = std::min(before.count, after.count);
    if (fewer < least_tasks || before.rate() <= 0) return {};
    if (after.rate() <= 0) return {Verdict::Kind::worse, -1.0, 0.0};

    // Student's t at 95%, to within 0.05, for as many degrees of freedom as the smaller side has.
    const double t = 1.96 + 3.1 / static_cast<double>(fewer - 1);
    const double spread =
        std::max(least_margin, t * std::sqrt(variance_of_rate(before) + variance_of_rate(after)));
    const double ratio = after.rate() / before.rate();
    Verdict verdict{.change = ratio - 1, .margin = ratio * spread};
    if (std::abs(std::log(ratio)) > spread) {
        verdict.kind = ratio > 1 ? Verdict::Kind::better : Verdict::Kind::worse;
    } else if (std::abs(std::log(ratio)) + spread < widest_sameness) {
        verdict.kind = Verdict::Kind::same;
    }
    return verdict;
}

}  // namespace divvy
