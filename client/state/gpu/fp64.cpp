#include "state/gpu/fp64.h"

#include <algorithm>
#include <array>

#include "model/base/text.h"

namespace divvy {
namespace {

// The sites of projects whose GPU apps are all built on doubles, by their published source.
constexpr auto known_sites = std::to_array<std::string_view>({
    "://milkyway.cs.rpi.edu/",
    "://asteroidsathome.net/",
    "://www.asteroidsathome.net/",
});

Fp64Need learned_need(const Project& project, const AppVersion& version) {
    const AppVersionStats* const stats = project.stats_of(version);
    if (stats == nullptr || stats->fp64_version != version.version_num) return Fp64Need::unknown;
    // A witness that was aborted settles nothing.
    if (stats->fp64 == Fp64Need::suspected && project.task(stats->fp64_witness) == nullptr) {
        return Fp64Need::unknown;
    }
    return stats->fp64;
}

void learn(Project& project, const Task& task, Fp64Need need) {
    const AppVersion& version = *project.version_of(task);
    AppVersionStats& stats = project.stats_for(version);
    stats.fp64 = need;
    stats.fp64_version = version.version_num;
    stats.fp64_witness = need == Fp64Need::none || need == Fp64Need::unknown ? "" : task.name;
}

bool is_witness(const Project& project, const Task& task) {
    const AppVersionStats* const stats = project.stats_of(*project.version_of(task));
    return stats != nullptr && stats->fp64_witness == task.name;
}

}  // namespace

bool needs_fp64(const Project& project, const AppVersion& version, const Policy& policy) {
    const auto names_app = [&](const AppMatch& match) {
        return match.matches(project.url, version.app_name);
    };
    const auto is_its_site = [&](std::string_view site) { return contains(project.url, site); };
    return (version.needs && version.needs->fp64) ||
           std::ranges::any_of(policy.needs_fp64, names_app) ||
           std::ranges::any_of(known_sites, is_its_site) ||
           learned_need(project, version) >= Fp64Need::suspected;
}

// Many apps list a device's abilities as they start, so the subject alone is no complaint.
bool blames_fp64(std::string_view errors) {
    constexpr auto subjects = std::to_array<std::string_view>(
        {"fp64", "double precision", "double-precision", "'double'", "\"double\"", "doubles"});
    constexpr auto complaints = std::to_array<std::string_view>(
        {"error", "not support", "n't support", "unsupported", "require", "missing", "lack",
         "no double", "no fp64", "not available", "not enabled"});
    return std::ranges::any_of(split_lines(lower_case(errors)), [&](const std::string& line) {
        const auto is_in_line = [&](std::string_view words) { return contains(line, words); };
        return std::ranges::any_of(subjects, is_in_line) &&
               std::ranges::any_of(complaints, is_in_line);
    });
}

bool note_gpu_failure(Project& project, const Task& task, const Gpu& gpu, std::string_view errors,
                      bool can_move) {
    if (gpu.has_fp64().value_or(true)) {
        // It fails here too, so the other card was not to blame.
        if (is_witness(project, task) && !blames_fp64(errors)) {
            learn(project, task, Fp64Need::unknown);
        }
        return false;
    }
    const Fp64Need known = learned_need(project, *project.version_of(task));
    if (blames_fp64(errors)) {
        if (known != Fp64Need::proved) learn(project, task, Fp64Need::proved);
    } else if (known == Fp64Need::none) {
        return false;
    } else if (known == Fp64Need::unknown && can_move) {
        learn(project, task, Fp64Need::suspected);
    }
    return can_move;
}

void note_gpu_success(Project& project, const Task& task, const Gpu& gpu) {
    if (gpu.has_fp64() == false) {
        learn(project, task, Fp64Need::none);
    } else if (is_witness(project, task)) {
        learn(project, task, Fp64Need::proved);
    }
}

}  // namespace divvy
