// Watching what each device of a simulated computer does.
#pragma once

#include <map>
#include <vector>

#include "sim/machine.h"
#include "state/rules/accounting.h"

namespace divvy {

class Meter {
public:
    // Adds the CPUs and each GPU in use to `report`, in the order of a plan's cards.
    Meter(const SimHost& sim, SimulationReport& report);

    // The machine stays as it is from the world's moment until `until`.
    void watch(const Machine& machine, const World& world, Activity activity, Time until);

    // By device and then by project, in operations at peak speed.
    const std::vector<std::vector<double>>& work() const { return work_; }

    // By project: the most CPU work that any schedule could have given it, as whole tasks of its
    // apps fit on the CPUs.
    const std::vector<double>& cpu_ceilings() const { return cpu_ceilings_; }

private:
    const std::vector<double>& fillable_of(int cpus);
    void watch_cpus(const Machine& machine, const World& world, bool is_allowed, Stretch& stretch);
    void watch_gpu(std::size_t device, const Machine& machine, bool is_allowed, Stretch& stretch);

    const SimHost& sim_;
    SimulationReport& report_;
    std::vector<const Gpu*> gpus_;  // by device
    std::vector<std::vector<double>> work_;
    std::vector<double> cpu_ceilings_;
    std::map<int, std::vector<double>>
        fillable_;  // by the CPUs that GPU tasks leave, and by project
};

}  // namespace divvy
