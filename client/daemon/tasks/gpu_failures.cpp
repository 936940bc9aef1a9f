#include "daemon/tasks/gpu_failures.h"

#include <algorithm>

namespace divvy {
namespace {

// Within this time the other tasks on a GPU that was reset have noticed it.
constexpr Seconds time_to_notice{2};
// A process may be stuck in its driver, and not end when it is killed.
constexpr Seconds longest_incident{15};

}  // namespace

void GpuFailures::check(const EndedTry& ended) {
    if (ended.fault && !ended.has_lost_gpu()) return judge({ended});
    const std::string& gpu_id = ended.assignment.gpu_id;
    Incident& incident = incidents_.try_emplace(gpu_id, loop_).first->second;
    incident.tries.push_back(ended);
    const bool has_neighbours = std::ranges::any_of(runs_(), [&](const Run& run) {
        return run.placement.assignment && run.placement.assignment->is_on(gpu_id);
    });
    if (!has_neighbours || !incident.timer.is_set()) {
        incident.timer.after(has_neighbours ? time_to_notice : Seconds{0},
                             [this, gpu_id] { close_incident(gpu_id); });
    }
}

// A card that has dropped off the bus would otherwise fail the whole queue within minutes.
void GpuFailures::close_incident(const std::string& gpu_id) {
    Incident& incident = incidents_.at(gpu_id);
    const bool is_one_ending = std::ranges::any_of(runs_(), [&](const Run& run) {
        return run.placement.assignment && run.placement.assignment->gpu_id == gpu_id &&
               enforcer_.status_of(run.placement).lost_device;
    });
    if (is_one_ending && steady_clock() - incident.began_at < longest_incident)
        return incident.timer.after(time_to_notice, [this, gpu_id] { close_incident(gpu_id); });
    devices_.look([this, tries = incident.tries] { judge(tries); });
    incidents_.erase(gpu_id);
}

void GpuFailures::judge(const std::vector<EndedTry>& tries) {
    const Gpu* const gpu = gpu_with_id(inputs_.gpus, tries.front().assignment.gpu_id);
    const Effects effects = store_.send(GpuCheck{tries, gpu, inputs_.config.policy});
    if (effects.gpu_to_probe) watchdog_.probe(*effects.gpu_to_probe);
}

}  // namespace divvy
