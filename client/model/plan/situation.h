// What a simulation is told besides a data directory: devices, how apps behave, and events.
// Whatever is absent is taken from the directory.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/units.h"
#include "model/config/gpu.h"
#include "model/state/sensors.h"

namespace divvy {

struct AppDescription {
    std::string name;
    std::optional<std::string> plan_class;
    std::optional<std::string> gpu_type;
    std::optional<Share> gpus;
    std::optional<double> cpus;
    std::optional<Bytes> memory;
    std::optional<Bytes> gpu_memory;
    std::optional<Bytes> used_gpu_memory;  // whatever the server states
    std::optional<bool> non_cpu_intensive;

    std::optional<Seconds> runtime;
    std::optional<Seconds> estimate;  // the server's
    std::optional<Seconds> least_mixed;
    std::optional<Seconds> most_mixed;
    std::optional<Share> busy;  // of a card, by one task alone
    Share spread;
    std::optional<Seconds> checkpoint_interval;
    std::optional<Seconds> time_allowed;
    std::optional<double> credit;
    std::optional<double> cpu_use;
    std::optional<bool> needs_fp64;

    std::optional<bool> is_sent;
    int queued = 0;
    Share done;  // of each of those
    int line = 0;
};

struct ProjectDescription {
    std::string url;
    std::optional<std::string> name;
    std::optional<double> resource_share;
    std::vector<AppDescription> apps;
};

struct Event {
    enum class Kind { off, offline, suspend, gpus_off, in_use, program, no_work, other_use };

    Kind kind = Kind::off;
    Seconds start{};  // from that of the simulation
    Seconds length = never.time_since_epoch();
    std::optional<Seconds> period;
    std::string url;  // empty for all projects
    std::string program;
    Share use;  // that another program has of each GPU
    Bytes gpu_memory;
    int line = 0;
};
inline constexpr std::array<std::string_view, 8> event_kind_names{
    "off", "offline", "suspend", "gpus_off", "in_use", "program", "no_work", "other_use"};

// What a device's sensors read once they have settled, without load and under full load.
struct Response {
    SensorReadings idle;
    SensorReadings busy;
};

struct Situation {
    std::string file;
    std::optional<int> cpus;
    std::optional<double> cpu_flops;
    std::optional<Bytes> memory;
    std::optional<std::vector<Device>> devices;
    std::vector<Response> responses;  // of those devices, by their index
    Response cpu_response;
    std::vector<ProjectDescription> projects;
    std::vector<Event> events;
};

}  // namespace divvy
