// Divides a GPU into BOINC's part, and that part into the projects' slices.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/config/gpu.h"
#include "model/config/policy.h"
#include "model/plan/plan.h"
#include "model/state/state.h"

namespace divvy {

// An attached project's interest in one GPU.
struct Claim {
    std::string project_url;
    double resource_share = 0;
    bool has_work = false;
};

// `has_work` is by project.
std::vector<Claim> claims_of(const State& state, const std::vector<bool>& has_work);

struct Allotment {
    std::string project_url;
    Share share;  // of the whole GPU
};

// All that BOINC may use of `gpu`: the last units where it splits in space, else all of them for
// a part of the time.
Slice boinc_part(const Gpu& gpu, const GpuSettings& settings);

// What `auto` means on a GPU with these settings, by whether an attached project has a percentage.
Sharing resolve_sharing(const GpuSettings& settings, bool has_percentages);

// Each project's share of `part` before any lending: first the projects without a percentage that
// have work, then all those with one, in the order of their rules. The percentage of a project
// without work is 0 if another project can use it.
std::vector<Allotment> apportion(Share part, const GpuSettings& settings,
                                 std::span<const Claim> claims);

// Units are given out as if BOINC's part were not shrunk. The GPU is divided in time where a slice
// in space could not be proved.
GpuPlan divide(const Gpu& gpu, const GpuSettings& settings, Sharing sharing,
               std::span<const Claim> claims, Share shrunk_to);

}  // namespace divvy
