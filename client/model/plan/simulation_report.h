// What came of a simulation. Times count from its start, and apps are named by their positions.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/plan/explanation.h"

namespace divvy {

struct ProjectOutcome {
    std::string url;
    std::string name;
    double due = 0;  // these two are parts of all the work done, by peak speeds
    double got = 0;
    int fetched = 0;
    int finished = 0;
    int failed = 0;
    int missed = 0;
    int on_hand = 0;  // unfinished at the end
    double credit = 0;
    Seconds lost{};

    // As a part of what was due.
    std::optional<double> share_error() const {
        return due > 0 ? std::optional{got / due - 1} : std::nullopt;
    }
};

// A time in which nothing changed on one device.
struct Stretch {
    Seconds start{};
    Seconds end{};
    std::vector<double> parts;  // of the device, by app
    bool is_mixed = false;
};

// The CPUs together, or one GPU.
struct DeviceOutcome {
    std::string id;
    std::string label;
    std::string name;
    Seconds available{};  // in which tasks were allowed to use it
    Seconds idle{};
    Seconds short_batch{};
    Seconds mixed{};
    std::vector<Stretch> timeline;

    std::string title() const { return name.empty() ? label : label + " (" + name + ')'; }
    double part_of_time(Seconds time) const {
        return available > Seconds{0} ? time / available : 0;
    }
};

struct SimulatedAppName {
    int project = 0;
    std::string name;
    std::string resource;
};

struct RunRecord {
    std::string task;
    int app = 0;
    std::vector<std::string> gpu_ids;
    double cpus = 0;
    Seconds start{};
    Seconds end{};
    std::string outcome;
};

struct RequestRecord {
    Seconds time{};
    int project = 0;
    std::string resource;
    Seconds duration{};
    double instances = 0;
    int tasks = 0;  // that came
};

struct SimulationReport {
    Seconds length{};
    std::vector<std::string> assumptions;
    std::vector<ProjectOutcome> projects;
    std::vector<DeviceOutcome> devices;  // the CPUs first
    std::vector<SimulatedAppName> apps;
    std::vector<RunRecord> runs;
    std::vector<RequestRecord> requests;
    Explanation at_end;

    // Without a name or shares.
    ProjectOutcome totals() const {
        ProjectOutcome all;
        for (const ProjectOutcome& project : projects) {
            all.finished += project.finished;
            all.failed += project.failed;
            all.missed += project.missed;
            all.credit += project.credit;
            all.lost += project.lost;
        }
        return all;
    }

    double per_hour(double credit) const { return credit * (std::chrono::hours{1} / length); }

    double worst_share_error() const {
        double worst = 0;
        for (const ProjectOutcome& each : projects) {
            worst = std::max(worst, std::abs(each.share_error().value_or(0)));
        }
        return worst;
    }
};

}  // namespace divvy
