// Prints the milliseconds that one round of planning takes on 8 GPUs and 128 CPUs.
//
// Usage: plan-timer calm|hard TASKS...
//
// A hard queue has deadlines in no order, many of them at risk, with pinning on and half of the
// cards split.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <random>

#include "plan/decisions.h"
#include "scenario.h"

namespace divvy {
namespace {

constexpr int projects = 10;

void harden(Scenario& scene) {
    std::mt19937 random{1};
    std::uniform_real_distribution hours{2.0, 14 * 24.0};
    for (Project& project : scene.state.projects) {
        for (Task& task : project.tasks) task.deadline = scene.now + Seconds{3600 * hours(random)};
    }
    scene.config.policy.pin_cpus = true;
    for (int card = 0; card < 4; ++card) {
        scene.config.policy.devices.push_back(
            {{.number = card}, GpuRules{}.set("sharing", "split")});
    }
}

// Each project has a GPU app and a CPU app, and the computer has been at work for a while.
Scenario host_with(int tasks, bool is_hard) {
    constexpr std::array usages{0.25, 0.33, 0.5, 1.0};
    Scenario scene = Scenario{}.cores(64, 2);
    for (int card = 0; card < 8; ++card) scene.gpu(132);
    for (int project = 0; project < projects; ++project) {
        const std::string name = "project" + std::to_string(project);
        scene.gpu_tasks(name, tasks / projects / 2, usages.at(project % usages.size()));
        scene.cpu_tasks(name, tasks / projects / 2, project == 0 ? 4 : 1);
    }
    if (is_hard) harden(scene);
    return scene.run().pass(std::chrono::minutes{10}).checkpoint();
}

// All that the client does to decide, as in Daemon::replan.
double milliseconds_to_plan(const World& world) {
    const auto start = std::chrono::steady_clock::now();
    const Decisions decisions{world};
    return Seconds{std::chrono::steady_clock::now() - start}.count() * 1000;
}

// The sizes take turns, so that a change in the computer's speed falls on all alike.
void print_medians(const std::vector<Scenario>& hosts) {
    constexpr int rounds = 21;
    constexpr int plans_in_a_row = 5;
    std::vector<std::vector<double>> times(hosts.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < hosts.size(); ++i) {
            for (int plan = 0; plan < plans_in_a_row; ++plan)
                times[i].push_back(milliseconds_to_plan(hosts[i].world()));
        }
    }
    for (std::vector<double>& each : times) {
        std::ranges::sort(each);
        fmt::print("{:.3f}\n", each[each.size() / 2]);
    }
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    std::vector<divvy::Scenario> hosts;
    for (std::size_t i = 1; i < words.size(); ++i)
        hosts.push_back(divvy::host_with(std::stoi(words[i]), words[0] == "hard"));
    divvy::print_medians(hosts);
}
