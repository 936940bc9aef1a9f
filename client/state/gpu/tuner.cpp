#include "state/gpu/tuner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "state/gpu/fallback.h"

namespace divvy {
namespace {

constexpr double least_gain = 1.05;
// A card that is this busy has too little idle time left for that. A second task also has to make
// up for the switches between tasks, which count as busy from then on.
constexpr double full_fill = 0.94;
constexpr double full_fill_alone = 0.9;
constexpr double fill_for_advice = 0.8;
constexpr double share_ratio = 0.8;

// Tasks for each count: before any judgement, in one go while two counts are close, at which a
// close call is made, and after which its figures rest, lest a change in the tasks pass for an
// effect.
constexpr int least_sample = 3;
constexpr int sample_block = 6;
constexpr int enough_sample = 12;
constexpr int greatest_sample = 30;

auto record_at(auto& tuning, int count) {
    return std::ranges::find_if(tuning.records, [&](const CountRecord& each) {
        return each.share_step == tuning.share_step && each.count == count;
    });
}

CountRecord known_at(const Tuning& tuning, int count) {
    const auto found = record_at(tuning, count);
    return found == tuning.records.end() ? CountRecord{} : *found;
}

bool fails_too_often(const CountRecord& record) {
    return 10 * record.failures > record.successes;
}

// Of one task's time, in parts of the mean. A few tasks may be alike by chance, so two more are
// assumed that differ by 15%.
double variance_in(const Tuning& tuning) {
    double scatter = 2 * 0.15 * 0.15;
    double freedom = 2;
    for (const CountRecord& record : tuning.records) {
        scatter += record.sums.scatter();
        freedom += static_cast<double>(std::max<std::int64_t>(record.sums.count - 1, 0));
    }
    return scatter / freedom;
}

// As much of a difference as stands out of noise with that variance.
double beyond_noise(double difference, double variance) {
    const double doubt = 1.5 * variance;
    return difference * difference > doubt ? difference - doubt / difference : 0;
}

struct StepGain {
    double ratio = 1;
    bool is_clear = false;
};

// Finished work decides, but tasks differ in size and the idle time that was filled is known
// exactly. So the work's departure from that counts as far as it stands out of its own noise.
StepGain gain_between(const CountRecord& fewer, const CountRecord& more, double variance) {
    const double filled = std::log(std::max(more.fill(), 1e-3) / std::max(fewer.fill(), 1e-3));
    const double departure = std::log(more.sums.rate() / fewer.sums.rate()) - filled;
    const double noise = variance * (1 / static_cast<double>(fewer.sums.count) +
                                     1 / static_cast<double>(more.sums.count));
    const double real = beyond_noise(departure, noise);
    const double margin = filled + real - std::log(least_gain);
    return {std::exp(filled + real),
            4 * margin * margin > noise || (filled < std::log(least_gain) && real <= 0) ||
                std::min(fewer.sums.count, more.sums.count) >= enough_sample};
}

// 0 for a task that had changing company, or did much of its work twice.
int steady_count_of(const Tally& tally) {
    const double mean = tally.mean_of(tally.batch);
    const bool is_steady = tally.busy && tally.share > Seconds{0} && tally.earlier == Seconds{0} &&
                           std::abs(mean - std::round(mean)) < 0.25 &&
                           tally.mixed + tally.redone < 0.1 * tally.ran;
    return is_steady && mean < 100 ? static_cast<int>(std::lround(mean)) : 0;
}

std::string finding_of(const Tuning& tuning, const TunedCount& count, const std::string& app,
                       const Gpu& gpu) {
    if (count.proved == 1)
        return fmt::format("On {}, one task of {} at a time does best", gpu.label(), app);
    const double gain =
        known_at(tuning, count.proved).sums.rate() / known_at(tuning, 1).sums.rate();
    return fmt::format("On {}, {} tasks of {} at once {}{}", gpu.label(), count.proved, app,
                       gain > least_gain ? fmt::format("have finished {:.0f}% more work than one",
                                                       100 * (gain - 1))
                                         : "leave the card less idle than fewer",
                       count.is_settled ? ", and more do not help" : "");
}

std::string advice_for(Tuning& tuning, int count, const AppVersionStats& stats, const Gpu& gpu) {
    const CountRecord record = known_at(tuning, count);
    const auto memory = stats.video_memory.find(gpu.id);
    const bool one_more_fits =
        memory == stats.video_memory.end() || !gpu.device.memory ||
        memory->second * (count + 1) < 0.9 * static_cast<double>(gpu.device.memory->count);
    if (tuning.has_advised || record.sums.count < least_sample || record.fill() > fill_for_advice ||
        !one_more_fits || known_at(tuning, count + 1).sums.count > 0)
        return "";
    tuning.has_advised = true;
    return fmt::format(
        "Tasks of {} leave {} idle for {:.0f}% of their time, so more at once may earn more. With "
        "<gpu_usage>auto</gpu_usage> Divvy finds out: divvycmd set-gpu --gpu-usage auto",
        stats.app, gpu.label(), 100 * (1 - record.fill()));
}

}  // namespace

TunedCount tuned_count(const Tuning& tuning, int most) {
    const double variance = variance_in(tuning);
    for (TunedCount count;; count.next = ++count.proved) {
        const CountRecord fewer = known_at(tuning, count.proved);
        const CountRecord more = known_at(tuning, count.proved + 1);
        const auto settled = [&] { return TunedCount{count.proved, count.next, true}; };
        if (count.proved >= most || fails_too_often(more)) return settled();
        if (fewer.sums.count < least_sample) return count;
        if (fewer.fill() > (count.proved == 1 ? full_fill_alone : full_fill)) return settled();
        if (more.sums.count < least_sample) return {count.proved, count.proved + 1};
        const StepGain step = gain_between(fewer, more, variance);
        if (!step.is_clear) {
            count.next += more.sums.count / sample_block <= fewer.sums.count / sample_block ? 1 : 0;
            return count;
        }
        if (!(step.ratio > least_gain)) return settled();
    }
}

CountRecord& record_for(Tuning& tuning, int count) {
    const auto found = record_at(tuning, count);
    return found != tuning.records.end()
               ? *found
               : tuning.records.emplace_back(CountRecord{tuning.share_step, count});
}

const Tuning* tuning_of(const AppVersionStats* stats, const AppVersion& version, const Gpu& gpu) {
    if (stats == nullptr) return nullptr;
    const auto found = stats->tunings.find(gpu.id);
    const bool holds = found != stats->tunings.end() &&
                       version.version_num <= found->second.version_num &&
                       found->second.driver == driver_of(gpu);
    return holds ? &found->second : nullptr;
}

Tuning& tuning_for(Project& project, const AppVersion& version, const Gpu& gpu) {
    AppVersionStats& stats = project.stats_for(version);
    const bool holds = tuning_of(&stats, version, gpu) != nullptr;
    Tuning& tuning = stats.tunings[gpu.id];
    if (holds) return tuning;
    return tuning = {.version_num = version.version_num,
                     .driver = driver_of(gpu),
                     .timed_count = tuning.timed_count,
                     .has_advised = tuning.has_advised};
}

void add_success(Tuning& tuning, const Tally& tally, double operations) {
    const int count = steady_count_of(tally);
    if (count < 1) return;
    const double share = std::clamp(tally.mean_of(tally.share), 0.01, 1.0);
    tuning.share_step = static_cast<int>(std::lround(std::log(share) / std::log(share_ratio)));
    CountRecord& record = record_for(tuning, count);
    ++record.successes;
    if (record.sums.count >= greatest_sample) return;
    record.sums.add(WorkSums::of_task(std::max(operations / 1e9, 1.0),
                                      tally.share.count() / tally.mean_of(tally.batch)));
    record.busy += tally.batch_busy.count();
    record.allowed += tally.share.count();
}

// That is its fill times the work that all of them have done in a busy second.
double likely_rate(const Tuning& tuning, const CountRecord& record) {
    double work = 0;
    double busy = 0;
    for (const CountRecord& each : tuning.records) {
        if (each.share_step != record.share_step) continue;
        work += each.sums.work;
        busy += each.sums.time * each.fill();
    }
    const double by_fill = record.fill() * work / busy;
    const double noise = variance_in(tuning) / static_cast<double>(record.sums.count);
    return by_fill * std::exp(beyond_noise(std::log(record.sums.rate() / by_fill), noise));
}

double share_at(int share_step) {
    return std::pow(share_ratio, share_step);
}

TunerNews learn_count(Project& project, const Task& task, const Tally& tally, const Gpu& gpu,
                      bool is_tuned) {
    const AppVersion* const version = project.version_of(task);
    if (version == nullptr || tally.ran <= Seconds{0}) return {};
    Tuning& tuning = tuning_for(project, *version, gpu);
    const TunedCount before = tuned_count(tuning);
    // Speeds follow a slower task by half and a faster one by a fifth.
    const double count = std::max(1.0, tally.mean_of(tally.batch));
    const double weight = tuning.records.empty() ? 1 : count > tuning.timed_count ? 0.5 : 0.2;
    tuning.timed_count = std::lerp(tuning.timed_count, count, weight);
    if (version->version_num == tuning.version_num)
        add_success(tuning, tally, task.demand.operations);

    if (!is_tuned)
        return {.advice =
                    advice_for(tuning, steady_count_of(tally), *project.stats_of(*version), gpu)};
    tuning.has_advised = true;
    const TunedCount after = tuned_count(tuning);
    const bool has_news = after.is_settled
                              ? std::exchange(tuning.told_count, after.proved) != after.proved
                              : after.proved > std::max(before.proved, tuning.told_count);
    return {.finding = has_news ? finding_of(tuning, after, version->app_name, gpu) : ""};
}

}  // namespace divvy
