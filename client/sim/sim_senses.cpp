#include "sim/sim_senses.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "plan/senses/memory_ledger.h"
#include "plan/senses/targets.h"
#include "plan/senses/yielding.h"

namespace divvy {
namespace {

Response response_of(const SimHost& sim, const std::string& device) {
    return sim.responses.contains(device) ? sim.responses.at(device) : Response{};
}

// A reading is taken to rise in proportion to the load, of which `others` is not BOINC's.
Shrinkage settled_limit(const Targets& targets, const Response& response, double others) {
    Shrinkage tightest;
    for (const auto& [quantity, target] : targets) {
        const std::optional<double> idle = reading_of(response.idle, quantity);
        const std::optional<double> busy = reading_of(response.busy, quantity);
        if (!idle || !busy || target >= *busy) continue;
        const Share limit = settled_share(quantity, (target - *idle) / (*busy - *idle) - others);
        if (limit < tightest.limit) tightest = {limit, reason_for(quantity, target)};
    }
    return tightest;
}

Yielding settled_yielding(Share use) {
    constexpr int enough_samples = 6;
    Yielding yielding;
    for (int second = 0; second < enough_samples && !use.is_zero(); ++second)
        yielding = next_step(yielding, {std::min(1.0, use.fraction())}, 1, Seconds{second});
    return yielding;
}

// Hours may set a target that the standing settings lack.
std::set<Quantity> quantities_in_a_week(const Gpu& gpu, const SimHost& sim) {
    std::set<Quantity> quantities;
    const Policy& policy = sim.config.policy;
    for (LocalTime time{sim.start, sim.state.host.utc_offset};
         time.now < sim.start + std::chrono::weeks{1}; time.now = policy.next_change(time)) {
        for (const auto& [quantity, target] : targets_of(policy.settings_at(gpu, time)))
            quantities.insert(quantity);
    }
    return quantities;
}

void note_if_unknown(SimHost& sim, const std::string& device, const std::string& label,
                     Quantity quantity) {
    if (reading_of(response_of(sim, device).busy, quantity)) return;
    sim.assumptions.push_back(
        fmt::format("No idle and busy readings are given for {}, so <{}> never limits it.", label,
                    option_for(quantity)));
}

}  // namespace

void equip_with_sensors(SimHost& sim, const Situation& situation) {
    sim.responses[cpu_resource] = situation.cpu_response;
    if (sim.config.policy.max_cpu_temperature)
        note_if_unknown(sim, cpu_resource, "the CPU", Quantity::cpu_temperature);
    for (const Gpu& gpu : sim.gpus) {
        if (!gpu.is_used()) continue;
        if (!gpu.is_declared() && gpu.device.index < std::ssize(situation.responses))
            sim.responses[gpu.id] = situation.responses[gpu.device.index];
        for (const Quantity quantity : quantities_in_a_week(gpu, sim))
            note_if_unknown(sim, gpu.id, gpu.label(), quantity);
    }
    const auto takes_memory = [](const Event& event) { return event.gpu_memory > Bytes{}; };
    const auto is_misstated = [](const SimApp& app) { return app.gpu_memory.has_value(); };
    sim.measures_gpu_memory = std::ranges::any_of(sim.events, takes_memory) ||
                              std::ranges::any_of(sim.sim_apps, is_misstated);
}

Senses senses_at(const SimHost& sim, const Circumstances& circumstances, Time now) {
    const Policy& policy = sim.config.policy;
    Senses senses{.cpus = settled_limit(cpu_targets_of(policy), response_of(sim, cpu_resource), 0)};
    const Yielding yielding = settled_yielding(circumstances.other_use);
    for (const Gpu& gpu : sim.gpus) {
        const GpuSettings settings = policy.settings_at(gpu, {now, sim.state.host.utc_offset});
        // Other programs are on the cards that may drive a display.
        const bool has_others = gpu.device.drives_display != false;
        const Bytes others = has_others ? circumstances.others_gpu_memory : Bytes{};
        GpuSenses& card = senses.gpus[gpu.id];
        card.shrinkage = settled_limit(targets_of(settings), response_of(sim, gpu.id),
                                       has_others ? circumstances.other_use.fraction() : 0);
        card.sees_others = settings.yields;
        card.has_other_user = has_others && settings.yields && yielding.is_active();
        if (card.has_other_user && yielding.shrinkage().limit <= card.shrinkage.limit)
            card.shrinkage = yielding.shrinkage();
        if (sim.measures_gpu_memory && gpu.device.memory) {
            card.memory = room_beside(others, *gpu.device.memory, card.has_other_user,
                                      settings.yields && others > Bytes{});
        }
    }
    return senses;
}

}  // namespace divvy
