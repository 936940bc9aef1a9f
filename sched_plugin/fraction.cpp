#include "fraction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace divvy::sched {
namespace {

// Each task also costs a process, a context and some of a CPU.
constexpr int usual_most_tasks = 8;

struct Room {
    double tasks = 1;
    std::string basis;
};

Fraction as_written(const PlanClass& plan_class) {
    return {plan_class.gpus > 0 ? plan_class.gpus : 1, "the class's <ngpus>"};
}

// A reply has six decimals, and six tasks of 0.166667 would not fit.
Fraction one_in(const Room& room) {
    return {std::floor(1e6 / std::max(1.0, room.tasks)) / 1e6, room.basis};
}

std::vector<Room> limits_on(const PlanClass& plan_class, const Card& card) {
    std::vector<Room> limits;
    if (const double each = plan_class.memory_of_task(); each > 0 && card.slice_memory) {
        limits.push_back({std::floor(*card.slice_memory / each),
                          fmt::format("a task uses {} of the slice's {} MiB", mebibytes(each),
                                      mebibytes(*card.slice_memory))});
    }
    if (card.most_tasks > 0) limits.push_back({1.0 * *card.most_tasks, "the user's <max_tasks>"});
    if (plan_class.most_tasks > 0)
        limits.push_back({1.0 * plan_class.most_tasks, "the class's <divvy_max_tasks>"});
    return limits;
}

}  // namespace

Fraction fraction_on(const PlanClass& plan_class, const Card& card) {
    if (plan_class.gpus > 1) return as_written(plan_class);
    std::vector<Room> limits = limits_on(plan_class, card);
    const bool by_units = plan_class.units_used > 0 && card.slice_units;
    const bool by_memory =
        plan_class.gpus < 0 && plan_class.memory_of_task() > 0 && card.slice_memory;
    if (by_units) {
        limits.insert(limits.begin(),
                      {std::floor(1.0 * *card.slice_units / plan_class.units_used),
                       fmt::format("a task keeps {} compute units busy, and the slice has {}",
                                   plan_class.units_used, *card.slice_units)});
    }
    if ((by_units || by_memory) && plan_class.most_tasks == 0) {
        limits.push_back({usual_most_tasks, fmt::format("<divvy_max_tasks> is {} unless it is set",
                                                        usual_most_tasks)});
    }
    Fraction written = as_written(plan_class);
    if (limits.empty()) return written;
    const Room& tightest = *std::ranges::min_element(limits, {}, &Room::tasks);
    const bool is_too_many = std::floor(1 / written.value) > std::max(1.0, tightest.tasks);
    return by_units || by_memory || is_too_many ? one_in(tightest) : written;
}

// For a negative <ngpus> that is the part of the memory which tasks fill together, and so nearly 1.
Fraction stock_fraction(const PlanClass& plan_class, double memory) {
    const double each = plan_class.memory_of_task();
    if (plan_class.gpus >= 0 || each <= 0 || memory <= 0) return as_written(plan_class);
    return {std::floor(memory / each) * each / memory, "BOINC's rule for a negative <ngpus>"};
}

long mebibytes(double bytes) {
    return static_cast<long>(std::clamp(bytes / (1 << 20), 0.0, 1e12));
}

}  // namespace divvy::sched
