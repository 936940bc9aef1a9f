// What a plan class gives a host. These functions are pure.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "divvy/sched/host.h"
#include "divvy/sched/plan_class.h"

namespace divvy::sched {

// What the client is to know when it places the app's tasks. Zero is no need.
struct Needs {
    bool fp64 = false;
    double least_memory = 0;
    int least_units = 0;
    int units_used = 0;
};

struct Grant {
    std::string gpu_type;        // empty for a class that uses no GPU
    std::string gpu;             // the card that the figures are for
    double fraction = 0;         // of the slice, for one task
    double share = 1;            // the slice, of the whole card
    double peak_flops = 0;       // of the whole card
    double projected_flops = 0;  // of one task in the slice
    std::string basis;           // what set the fraction
    Needs needs;
};

struct Refusal {
    std::string code;  // stable, so that programs may match it
    std::string reason;
};

using Decision = std::variant<Grant, Refusal>;

// A host with cards is judged by them, and any other as BOINC's own scheduler does. `app` may be
// empty. The class's `left_to_server` is not judged.
Decision decide(const PlanClass& plan_class, const Host& host, std::string_view app);

// The project's largest share of a GPU of that type, or 0.
double largest_share(const std::vector<Card>& cards, std::string_view type);

}  // namespace divvy::sched
