#include "daemon/projects/request_facts.h"

#include "host/system/files.h"
#include "plan/explain.h"
#include "plan/gpu/gpu_choice.h"
#include "plan/gpu/project_slices.h"
#include "plan/limits/capacity.h"
#include "state/rules/traffic.h"
#include "wire/server/scheduler_request.h"

namespace divvy {

std::string compose_request(const DataDir& dir, const World& world, const Project& project,
                            const Contact& contact, std::span<const Trickle> trickles) {
    const std::vector<Gpu> gpus = gpus_offered_to(project.url, world.gpus);
    const std::vector<ProjectSlice> slices = slices_of(project, world);
    const Bytes used = project.disk_used;
    RequestFacts facts{
        .state = world.state,
        .project = project,
        .options = world.config.options,
        .preferences = world.preferences,
        .contact = contact,
        .gpus = gpus,
        .slices = slices,
        .trickles = trickles,
        .disk_used_by_project = used,
        .disk_for_project = disk_for_project(used, world.state, world.preferences),
        .traffic = traffic_over(world.preferences.quota_days, world.state, world.now),
        .now = world.now};
    if (project.job_log_wanted_since > 0) {
        facts.job_log = read_tail(dir.job_log(project.url), longest_usual_file);
    }
    if (!project.wants_workload) return write_scheduler_request(facts);
    const Forecast ahead = forecast(world);
    facts.time_left = [&](const Project& owner, const Task& task) {
        return time_left(owner, task, ahead, world.state);
    };
    return write_scheduler_request(facts);
}

}  // namespace divvy
