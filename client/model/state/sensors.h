// What a device's sensors and its driver say. Whatever they do not tell is absent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/units.h"

namespace divvy {

struct SensorReadings {
    std::optional<double> celsius;
    std::optional<double> watts;
    std::optional<double> fan_percent;
    std::optional<Bytes> memory_used;

    friend bool operator==(const SensorReadings&, const SensorReadings&) = default;
};

// One process on one card. The first two are parts of the time since the last sample.
struct ProgramUse {
    int pid = 0;
    double compute = 0;  // drawing or computing
    double video = 0;    // on the busiest encoder or decoder
    Bytes memory;
};

struct CardUse {
    std::string pci_address;
    std::vector<ProgramUse> programs;
    bool has_times = true;      // and not only memory
    bool has_all_users = true;  // and not only the processes of the client's own user
    // Each fifth of a second is put down to the one process that was running at some instant.
    bool is_sampled = false;
    std::optional<Bytes> memory_used;
};

// One answer of divvy-sensors or of divvy-gpu-use.
struct SensorSample {
    bool is_asleep = false;
    SensorReadings readings;
    std::optional<Bytes> dedicated_memory;
    std::vector<CardUse> uses;
};

// A process, with those that it descends from.
struct Lineage {
    struct Member {
        int pid = 0;
        std::string name;
    };

    std::vector<Member> members;  // itself first; empty if it cannot be seen
    bool is_lowest_priority = false;
};

}  // namespace divvy
