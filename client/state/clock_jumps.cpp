#include "state/clock_jumps.h"

namespace divvy {
namespace {

// A clock that has been set wrongly is often soon set right.
constexpr Seconds time_to_believe{600};

void follow_forward(Project& project, Seconds jump, Time now) {
    for (auto& [name, file] : project.files) {
        if (file.backoff().failures > 0) file.retry()->since += jump;
    }
    for (Task& task : project.tasks) {
        if (!task.is_unstarted() || task.deadline == Time{} || now <= task.deadline) continue;
        task.waiting()->postponed = {now + time_to_believe,
                                     "its deadline has passed, if the clock is right", true};
    }
}

// The deadlines stay, as they are by the servers' clocks.
void follow_back(State& state, Seconds jump, Time now) {
    const auto shift = [&](auto&... times) { ((times += times > now ? jump : Seconds{}), ...); };
    shift(state.started, state.uptime.as_of, state.account_manager.next_contact,
          state.run_mode.temporary_until, state.gpu_mode.temporary_until,
          state.network_mode.temporary_until);
    for (auto& [gpu_id, struck] : state.struck_gpus) shift(struck);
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
        for (auto& [server, retry] : project.server_retries) shift(retry.not_before);
        for (AppHold& hold : project.holds) shift(hold.until);
        for (auto& [name, file] : project.files) {
            if (TransferRetry* retry = file.retry()) shift(retry->since, retry->not_before);
        }
        for (Task& task : project.tasks) {
            shift(task.received);
            if (auto* ended = std::get_if<task_state::ReadyToReport>(&task.state))
                shift(ended->completed);
            if (task_state::Waiting* waiting = task.waiting()) {
                if (waiting->postponed.room_needed == Bytes{}) shift(waiting->postponed.until);
                if (waiting->postponed.doubts_clock) waiting->postponed = {};
            }
        }
    }
}

}  // namespace

void follow_clock_jump(State& state, Seconds jump, Time now) {
    if (jump < Seconds{0}) return follow_back(state, jump, now);
    for (Project& project : state.projects) follow_forward(project, jump, now);
}

}  // namespace divvy
