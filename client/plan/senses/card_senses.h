// All that is kept of one card's samples, and what it comes to for the plan.
#pragma once

#include <optional>
#include <vector>

#include "plan/senses/memory_ledger.h"
#include "plan/senses/targets.h"
#include "plan/senses/yielding.h"

namespace divvy {

// The tasks that have a process on a card.
struct CardWork {
    std::vector<TaskProcess> processes;
    std::vector<TaskMemory> memory;
    std::optional<double> use;  // of the whole card, of late; absent while none computes
};

// What else is known of a card when a sample arrives.
struct CardFacts {
    GpuSettings settings;
    std::optional<Bytes> memory;  // as its compute driver states it
    Share allowed;                // by the plan in force
    CardWork work;
    // Tasks already keep between the frames of a program under divvy-run.
    bool follows_renderer = false;
    Seconds now{};
};

struct CardSenses {
    SensorReadings readings;
    bool is_asleep = false;
    bool has_memory_sensor = false;  // without one, its users' memory is added up
    std::optional<Seconds> sampled_at;
    Controllers controllers;
    MemoryLedger ledger;

    Yielding yielding;
    CardUsers users;
    std::optional<Bytes> memory_of_users;
    std::optional<Seconds> users_seen_at;
    bool sees_strangers = false;
    int unseen_for = 0;  // samples in a row, in which one busy process was none of this computer's

    bool sees_others(Seconds now) const;
    GpuSenses for_plan(const GpuSettings& settings, Seconds now) const;
};

// For each answer of the sensors, and with an empty sample for each that is overdue.
CardSenses after_readings(CardSenses card, const SensorSample& sample, const CardFacts& facts);
CardSenses after_use(CardSenses card, const CardUse& use, const CardUsers& users,
                     const CardFacts& facts);

}  // namespace divvy
