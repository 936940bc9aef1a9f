// Which projects to contact now, and how much work to ask of each.
#pragma once

#include <vector>

#include "model/contact.h"
#include "plan/world.h"

namespace divvy {

struct FetchPlan {
    std::vector<Contact> contacts;
    Time valid_until = never;
};

FetchPlan plan_fetch(const World& world);

}  // namespace divvy
