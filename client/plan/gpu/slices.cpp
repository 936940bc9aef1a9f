#include "plan/gpu/slices.h"

#include <algorithm>

#include "model/base/names.h"
#include "model/config/mechanism.h"

namespace divvy {
namespace {

// Rounded up to whole granules.
int units_for(Share share, const Gpu& gpu, int granule) {
    const std::int64_t size = granule * Share::scale;
    return static_cast<int>((share.millionths() * gpu.units() + size - 1) / size) * granule;
}

Share size_of(UnitRange units, const Gpu& gpu) {
    return Share::ratio(units.count, gpu.units());
}

// The part of the time for which `units` make up `share` of the GPU.
Share time_for(Share share, UnitRange units, const Gpu& gpu) {
    return units.count == 0 ? Share{} : std::min(Share::whole(), share / size_of(units, gpu));
}

bool has_work(const std::string& url, std::span<const Claim> claims) {
    return std::ranges::find(claims, url, &Claim::project_url)->has_work;
}

std::vector<Allotment> percentages_of(const GpuSettings& settings, std::span<const Claim> claims) {
    std::vector<Allotment> allotments;
    for (const ProjectRule& rule : settings.projects) {
        const auto claim = std::ranges::find_if(
            claims, [&](const Claim& each) { return same_project(each.project_url, rule.url); });
        if (rule.percent && claim != claims.end())
            allotments.push_back({claim->project_url, *rule.percent});
    }
    return allotments;
}

Share sum_of(std::span<const Allotment> allotments) {
    Share total;
    for (const Allotment& each : allotments) total += each.share;
    return total;
}

// A project without work keeps its place while that costs the others nothing, so that their units
// do not move each time that its work comes and goes.
void drop_idle_percentages(std::vector<Allotment>& named, Share part, const GpuSettings& settings,
                           std::span<const Claim> claims) {
    const bool is_scarce = sum_of(named) > part;
    const auto would_gain = [&](const Claim& claim) {
        return claim.has_work && (is_scarce || !settings.rule_for(claim.project_url).percent);
    };
    if (std::ranges::none_of(claims, would_gain)) return;
    for (Allotment& each : named) {
        if (!has_work(each.project_url, claims)) each.share = {};
    }
}

// Backup projects, whose resource share is 0, get a part only when no other project has work.
std::vector<Allotment> by_resource_share(Share rest, const GpuSettings& settings,
                                         std::span<const Claim> claims) {
    std::vector<const Claim*> takers;
    double total = 0;
    for (const Claim& claim : claims) {
        if (!claim.has_work || settings.rule_for(claim.project_url).percent) continue;
        takers.push_back(&claim);
        total += claim.resource_share;
    }
    std::vector<Allotment> allotments;
    for (const Claim* claim : takers) {
        const double weight =
            total > 0 ? claim->resource_share / total : 1.0 / static_cast<double>(takers.size());
        const auto millionths =
            static_cast<std::int64_t>(weight * static_cast<double>(rest.millionths()));
        allotments.push_back({claim->project_url, Share::ratio(millionths, Share::scale)});
    }
    return allotments;
}

// Slices are packed against the last unit. Those with a percentage come last, so their units do
// not move when other projects' work comes and goes.
void lay_out(std::vector<Slice>& slices, const Slice& part, const Gpu& gpu, int granule) {
    int needed = 0;
    for (const Slice& slice : slices) needed += units_for(slice.share, gpu, std::max(granule, 1));
    const bool disjoint = granule > 0 && needed <= part.units.count;
    int next = gpu.units() - needed;
    for (Slice& slice : slices) {
        if (slice.share.is_zero()) continue;
        slice.units = disjoint ? UnitRange{next, units_for(slice.share, gpu, granule)} : part.units;
        next = slice.units.end();
    }
}

// Gives the time that nobody uses to the projects with work, in proportion to their shares and as
// far as their own units can take it.
void lend(std::vector<Slice>& slices, Share part, const Gpu& gpu, std::span<const Claim> claims) {
    for (std::size_t round = 0; round < slices.size(); ++round) {
        Share spare = part;
        Share borrowing;
        std::vector<Slice*> borrowers;
        for (Slice& slice : slices) {
            if (!has_work(slice.owner, claims)) continue;
            spare = spare - slice.share;
            if (slice.share >= size_of(slice.units, gpu)) continue;
            borrowers.push_back(&slice);
            borrowing += slice.share;
        }
        for (Slice* slice : borrowers) {
            slice->share = std::min(size_of(slice->units, gpu),
                                    slice->share + spare.scaled(slice->share, borrowing));
        }
    }
}

// Only time is taken away, and in proportion from all that have work, so that no task has to stop.
void shrink(std::vector<Slice>& slices, Share limit, std::span<const Claim> claims) {
    const bool is_all_idle = std::ranges::none_of(claims, &Claim::has_work);
    Share total;
    for (const Slice& slice : slices) {
        if (is_all_idle || has_work(slice.owner, claims)) total += slice.share;
    }
    for (Slice& slice : slices) {
        if (total > limit) slice.share = slice.share.scaled(limit, total);
        slice.share = std::min(slice.share, limit);
    }
}

GpuPlan divide_as_set(const Gpu& gpu, const GpuSettings& settings, Sharing sharing,
                      std::span<const Claim> claims, Share shrunk_to) {
    const Slice usual = boinc_part(gpu, settings);
    GpuPlan plan{.gpu_id = gpu.id,
                 .sharing = sharing,
                 .boinc_part = usual,
                 .mechanism = choose_mechanism(gpu, settings)};
    Slice& part = plan.boinc_part;
    part.share = std::min(usual.share, shrunk_to);
    part.time = time_for(part.share, part.units, gpu);
    if (plan.sharing != Sharing::split) {
        plan.slices = {part};
        return plan;
    }
    for (const Allotment& each : apportion(usual.share, settings, claims)) {
        plan.slices.push_back({.owner = each.project_url, .share = each.share});
    }
    lay_out(plan.slices, usual, gpu, granule_of(plan.mechanism, gpu));
    if (settings.lend) lend(plan.slices, usual.share, gpu, claims);
    shrink(plan.slices, part.share, claims);
    for (Slice& slice : plan.slices) slice.time = time_for(slice.share, slice.units, gpu);
    return plan;
}

}  // namespace

Slice boinc_part(const Gpu& gpu, const GpuSettings& settings) {
    const int unreserved = gpu.units() - reserved_units(gpu, settings);
    Slice part{.share = std::min(settings.max_percent, Share::ratio(unreserved, gpu.units()))};
    if (part.share.is_zero()) return part;

    const int granule = granule_of(choose_mechanism(gpu, settings), gpu);
    int count = gpu.units();
    if (granule > 0 && granule <= unreserved && part.share < Share::whole()) {
        count = std::min(units_for(part.share, gpu, granule), unreserved / granule * granule);
    }
    part.units = {gpu.units() - count, count};
    part.share = std::min(part.share, size_of(part.units, gpu));
    part.time = time_for(part.share, part.units, gpu);
    return part;
}

std::vector<Claim> claims_of(const State& state, const std::vector<bool>& has_work) {
    std::vector<Claim> claims;
    claims.reserve(has_work.size());
    for (std::size_t i = 0; i < has_work.size(); ++i) {
        claims.push_back({state.projects[i].url, state.projects[i].resource_share, has_work[i]});
    }
    return claims;
}

Sharing resolve_sharing(const GpuSettings& settings, bool has_percentages) {
    if (settings.sharing != Sharing::automatic) return settings.sharing;
    return has_percentages ? Sharing::split : Sharing::turns;
}

std::vector<Allotment> apportion(Share part, const GpuSettings& settings,
                                 std::span<const Claim> claims) {
    std::vector<Allotment> named = percentages_of(settings, claims);
    drop_idle_percentages(named, part, settings, claims);
    const Share asked = sum_of(named);
    if (asked > part) {
        for (Allotment& each : named) each.share = each.share.scaled(part, asked);
    }
    std::vector<Allotment> allotments =
        by_resource_share(part - std::min(asked, part), settings, claims);
    allotments.insert(allotments.end(), named.begin(), named.end());
    return allotments;
}

GpuPlan divide(const Gpu& gpu, const GpuSettings& settings, Sharing sharing,
               std::span<const Claim> claims, Share shrunk_to) {
    GpuPlan plan = divide_as_set(gpu, settings, sharing, claims, shrunk_to);
    const auto is_provable = [&](const Slice& slice) {
        return can_be_proved(plan.mechanism, slice.units, gpu);
    };
    if (std::ranges::all_of(plan.slices, is_provable)) return plan;
    // A slice in time uses all units, so it cannot run beside masked ones and all must be in time.
    GpuSettings in_time = settings;
    in_time.enforce_with = EnforceWith::time_gate;
    return divide_as_set(gpu, in_time, sharing, claims, shrunk_to);
}

}  // namespace divvy
