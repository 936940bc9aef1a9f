#include "sim/server.h"

#include <algorithm>

namespace divvy {
namespace {

constexpr Seconds pause_between_requests{60};
constexpr int most_tasks_in_reply = 200;

}  // namespace

const SimApp* Servers::next_app(int project, const std::string& resource) const {
    std::optional<std::size_t> next;
    for (std::size_t i = 0; i < sent_.size(); ++i) {
        const SimApp& each = sim_.sim_apps[i];
        if (each.project != project || each.resource != resource || !each.is_sent) continue;
        if (!next || sent_[i] < sent_[*next]) next = i;
    }
    return next ? &sim_.sim_apps[*next] : nullptr;
}

SchedulerReply Servers::answer(int project, const Contact& contact, bool has_work, Time now) {
    const Project& owner = sim_.state.projects[project];
    SchedulerReply reply{.request_delay = pause_between_requests,
                         .host_id = std::max(1, owner.host_id)};
    for (const Task& task : owner.tasks) {
        if (task.is_ready_to_report()) reply.acknowledged.push_back(task.name);
    }
    for (auto [resource, request] : contact.work) {
        for (int count = 0; has_work && count < most_tasks_in_reply; ++count) {
            const SimApp* const app = next_app(project, resource);
            if (app == nullptr || (request.duration <= Seconds{0} && request.instances <= 1e-6))
                break;
            const AppVersion& version = *owner.version_of(app->build);
            const double instances = version.gpu ? version.gpu->count.fraction() : version.cpus;
            const Seconds work{app->operations / version.speed() * instances};
            request.duration -= work;
            request.instances -= owner.is_non_cpu_intensive(version) ? 1 : instances;
            sent_[app - sim_.sim_apps.data()] += work;
            auto [workunit, task] =
                new_task(*app, fmt::format("{}_{}", version.app_name, ++serial_), now);
            reply.workunits.push_back(std::move(workunit));
            reply.tasks.push_back(std::move(task));
        }
    }
    return reply;
}

}  // namespace divvy
