// How much of a GPU one task takes.
#pragma once

#include <string>

#include "divvy/sched/host.h"
#include "divvy/sched/plan_class.h"

namespace divvy::sched {

struct Fraction {
    double value = 1;
    std::string basis;
};

// Of the project's slice of the card.
Fraction fraction_on(const PlanClass& plan_class, const Card& card);

// As BOINC's own scheduler gives it, for a card with that much memory.
Fraction stock_fraction(const PlanClass& plan_class, double memory);

long mebibytes(double bytes);

}  // namespace divvy::sched
