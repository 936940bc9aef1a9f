// Which projects to contact now.
#pragma once

#include <vector>

#include "model/plan/contact.h"
#include "plan/forecast/forecast.h"

namespace divvy {

struct FetchPlan {
    std::vector<Contact> contacts;    // that are due
    std::vector<Contact> by_project;  // what each would be asked for, or why nothing
    Time valid_until = never;
};

FetchPlan plan_fetch(const World& world, const Forecast& ahead, const Plan& in_force);

}  // namespace divvy
