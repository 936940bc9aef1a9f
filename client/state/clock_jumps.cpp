#include "state/clock_jumps.h"

namespace divvy {
namespace {

// A clock that has been set wrongly is often soon set right.
constexpr Seconds time_to_believe{600};
constexpr const char* doubt = "its deadline has passed, if the clock is right";

void follow_forward(Project& project, Seconds jump, Time now) {
    for (auto& [name, file] : project.files) {
        if (file.retry.failures > 0) file.retry.since += jump;
    }
    for (Task& task : project.tasks) {
        if (!task.has_work_left() || task.progress || task.deadline == Time{} ||
            now <= task.deadline)
            continue;
        task.postponed_until = now + time_to_believe;
        task.postponed_because = doubt;
    }
}

// The deadlines stay, as they are by the servers' clocks.
void follow_back(State& state, Seconds jump, Time now) {
    const auto shift = [&](auto&... times) { ((times += times > now ? jump : Seconds{}), ...); };
    shift(state.started, state.uptime.as_of, state.account_manager.next_contact,
          state.run_mode.temporary_until, state.gpu_mode.temporary_until,
          state.network_mode.temporary_until);
    for (HangRecord& record : state.hangs) shift(record.last_hang);
    for (AppRetries& app : state.retries.apps) {
        shift(app.confirmed, app.last_futile);
        for (Cure& cure : app.cures) shift(cure.time);
    }
    for (Project& project : state.projects) {
        shift(project.no_contact_before, project.next_contact, project.asked_by_user,
              project.rec_time);
        for (RssFeed& feed : project.feeds) shift(feed.next_poll);
        for (auto& [resource, backoff] : project.work_backoff) shift(backoff.until);
        for (auto& [resource, backoff] : project.partial_backoff) shift(backoff.until);
        for (TransferRetry& retry : project.transfer_retries) shift(retry.not_before);
        for (auto& [name, file] : project.files) shift(file.retry.since, file.retry.not_before);
        for (Task& task : project.tasks) {
            shift(task.postponed_until, task.completed, task.received);
            if (!task.progress && task.postponed_because == doubt) task.postponed_until = {};
        }
    }
}

}  // namespace

void follow_clock_jump(State& state, Seconds jump, Time now) {
    if (jump < Seconds{0}) return follow_back(state, jump, now);
    for (Project& project : state.projects) follow_forward(project, jump, now);
}

}  // namespace divvy
