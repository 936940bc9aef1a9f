// How much work to ask of each project for each resource, or why none.
#pragma once

#include <vector>

#include "model/plan/contact.h"
#include "plan/forecast/forecast.h"

namespace divvy {

struct WorkRequests {
    std::vector<Contact> by_project;  // without a reason yet
    Time valid_until = never;
};

// Each project fills the part of the work buffer that its scheduling priority earns. What would
// still be idle goes to those that can use it, best priority first and backup projects last.
WorkRequests request_work(const World& world, const Forecast& ahead, const Plan& plan);

}  // namespace divvy
