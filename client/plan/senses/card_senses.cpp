#include "plan/senses/card_senses.h"

#include <algorithm>

namespace divvy {
namespace {

constexpr Seconds freshness{5};

// A GPU that is built into the CPU has a small part of the memory set aside, and goes on in the
// rest once that is full.
std::optional<Bytes> own_memory_of(const SensorSample& sample, const CardFacts& facts) {
    constexpr Bytes largest_carve_out{1 << 30};
    const bool is_sum_of_users = !sample.readings.memory_used && !sample.dedicated_memory;
    const std::optional<Bytes> memory = is_sum_of_users ? facts.memory : sample.dedicated_memory;
    return memory > largest_carve_out ? memory : std::nullopt;
}

// A card that does not answer reads as all ones.
SensorReadings plausible_part_of(const SensorSample& sample) {
    constexpr double most_watts = 4000;
    SensorReadings readings = sample.readings;
    if (readings.watts > most_watts) readings.watts.reset();
    if (readings.memory_used >
        sample.dedicated_memory.value_or(Bytes{std::int64_t{1} << 40}).times(1.5))
        readings.memory_used.reset();
    return readings;
}

bool is_fresh(std::optional<Seconds> time, Seconds now) {
    return time && now - *time < freshness;
}

}  // namespace

bool CardSenses::sees_others(Seconds now) const {
    constexpr int most_unseen = 3;
    return is_fresh(users_seen_at, now) && sees_strangers && unseen_for <= most_unseen;
}

GpuSenses CardSenses::for_plan(const GpuSettings& settings, Seconds now) const {
    GpuSenses senses{.shrinkage = tightest_of(controllers, targets_of(settings)),
                     .sees_others = settings.yields && sees_others(now),
                     .memory = ledger.memory};
    senses.has_other_user = senses.sees_others && yielding.is_active();
    if (senses.has_other_user && yielding.shrinkage().limit <= senses.shrinkage.limit)
        senses.shrinkage = yielding.shrinkage();
    return senses;
}

CardSenses after_readings(CardSenses card, const SensorSample& sample, const CardFacts& facts) {
    // After a time in which nobody looked, one missing reading is not yet a failure.
    const Seconds passed =
        is_fresh(card.sampled_at, facts.now) ? facts.now - *card.sampled_at : Seconds{1};
    card.sampled_at = facts.now;
    card.is_asleep = sample.is_asleep;
    card.readings = plausible_part_of(sample);
    card.has_memory_sensor = card.readings.memory_used.has_value();
    if (!card.readings.memory_used && !sample.is_asleep && is_fresh(card.users_seen_at, facts.now))
        card.readings.memory_used = card.memory_of_users;
    const Targets targets = targets_of(facts.settings);
    if (sample.is_asleep) {
        card.controllers = after_sleep(card.controllers, targets, passed);
    } else {
        std::optional<DeviceLoad> load;
        if (facts.work.use) load = {facts.allowed.fraction(), facts.work.use};
        card.controllers = next_step(card.controllers, targets, card.readings, load, passed);
    }

    const std::optional<Bytes> total = own_memory_of(sample, facts);
    if (!total || !card.readings.memory_used) {
        card.ledger.memory.reset();
        return card;
    }
    MemorySample memory{*total,
                        *card.readings.memory_used,
                        facts.work.memory,
                        facts.settings.yields,
                        card.for_plan(facts.settings, facts.now).has_other_user,
                        facts.now};
    for (TaskMemory& task : memory.tasks) {
        const auto listed = card.users.task_memory.find(task.task);
        if (listed != card.users.task_memory.end()) task.listed = listed->second;
    }
    card.ledger = next_step(std::move(card.ledger), memory);
    return card;
}

CardSenses after_use(CardSenses card, const CardUse& use, const CardUsers& users,
                     const CardFacts& facts) {
    if (!is_fresh(card.users_seen_at, facts.now)) card.yielding = {};
    const bool is_still_unseen = users.unseen_pid != 0 && users.unseen_pid == card.users.unseen_pid;
    card.unseen_for = is_still_unseen ? card.unseen_for + 1 : 0;
    card.users = users;
    card.memory_of_users = use.memory_used;
    card.users_seen_at = facts.now;
    card.sees_strangers =
        use.has_times && (card.sees_strangers || use.has_all_users || users.has_stranger);
    if (!facts.settings.yields || facts.follows_renderer) {
        card.yielding = {};
    } else if (use.is_sampled) {
        card.yielding = next_sampled_step(std::move(card.yielding), users.others, facts.now);
    } else {
        card.yielding = next_step(std::move(card.yielding), users.others,
                                  static_cast<int>(facts.work.processes.size()), facts.now);
    }
    return card;
}

}  // namespace divvy
