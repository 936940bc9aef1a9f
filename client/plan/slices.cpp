#include "plan/slices.h"

#include <algorithm>

#include "model/names.h"

namespace divvy {
namespace {

bool splits_in_space(const Gpu& gpu, const GpuSettings& settings) {
    const bool wanted = settings.enforce_with == EnforceWith::automatic ||
                        settings.enforce_with == EnforceWith::sub_device;
    return wanted && gpu.units() > 1 && gpu.device.splits.value_or(false);
}

int units_for(Share share, const Gpu& gpu) {
    return static_cast<int>((share.millionths() * gpu.units() + Share::scale - 1) / Share::scale);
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

std::vector<Allotment> by_percentage(Share part, const GpuSettings& settings,
                                     std::span<const Claim> claims) {
    std::vector<Allotment> allotments;
    Share total;
    for (const ProjectRule& rule : settings.projects) {
        const auto claim = std::ranges::find_if(
            claims, [&](const Claim& each) { return same_project(each.project_url, rule.url); });
        if (!rule.percent || claim == claims.end()) continue;
        allotments.push_back({claim->project_url, *rule.percent});
        total += *rule.percent;
    }
    if (total > part) {
        for (Allotment& each : allotments) each.share = each.share.scaled(part, total);
    }
    return allotments;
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
void lay_out(std::vector<Slice>& slices, const Slice& part, const Gpu& gpu, bool in_space) {
    int needed = 0;
    for (const Slice& slice : slices) needed += units_for(slice.share, gpu);
    const bool disjoint = in_space && needed <= part.units.count;
    int next = gpu.units() - needed;
    for (Slice& slice : slices) {
        if (slice.share.is_zero()) continue;
        slice.units = disjoint ? UnitRange{next, units_for(slice.share, gpu)} : part.units;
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

}  // namespace

Slice boinc_part(const Gpu& gpu, const GpuSettings& settings) {
    const int reserved = gpu.units() == 1 ? 0 : std::min(settings.reserve_units, gpu.units());
    Slice part;
    part.share = std::min(settings.max_percent, Share::ratio(gpu.units() - reserved, gpu.units()));
    if (part.share.is_zero()) return part;
    const int count = splits_in_space(gpu, settings) ? units_for(part.share, gpu) : gpu.units();
    part.units = {gpu.units() - count, count};
    part.time = time_for(part.share, part.units, gpu);
    return part;
}

Sharing resolve_sharing(const GpuSettings& settings, std::span<const Claim> claims) {
    if (settings.sharing != Sharing::automatic) return settings.sharing;
    return by_percentage(Share::whole(), settings, claims).empty() ? Sharing::turns
                                                                   : Sharing::split;
}

std::vector<Allotment> apportion(Share part, const GpuSettings& settings,
                                 std::span<const Claim> claims) {
    const std::vector<Allotment> named = by_percentage(part, settings, claims);
    Share asked;
    for (const Allotment& each : named) asked += *settings.rule_for(each.project_url).percent;
    std::vector<Allotment> allotments =
        by_resource_share(part - std::min(asked, part), settings, claims);
    allotments.insert(allotments.end(), named.begin(), named.end());
    return allotments;
}

GpuPlan divide(const Gpu& gpu, const GpuSettings& settings, std::span<const Claim> claims) {
    GpuPlan plan{gpu.id, resolve_sharing(settings, claims), boinc_part(gpu, settings), {}};
    if (plan.sharing != Sharing::split) {
        plan.slices = {plan.boinc_part};
        return plan;
    }
    for (const Allotment& each : apportion(plan.boinc_part.share, settings, claims)) {
        plan.slices.push_back({.owner = each.project_url, .share = each.share});
    }
    lay_out(plan.slices, plan.boinc_part, gpu, splits_in_space(gpu, settings));
    if (settings.lend) lend(plan.slices, plan.boinc_part.share, gpu, claims);
    for (Slice& slice : plan.slices) slice.time = time_for(slice.share, slice.units, gpu);
    return plan;
}

}  // namespace divvy
