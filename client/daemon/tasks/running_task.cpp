#include "daemon/tasks/running_task.h"

#include "daemon/core/clock.h"
#include "daemon/tasks/learning.h"
#include "daemon/tasks/task_end.h"
#include "daemon/tasks/trickles.h"
#include "host/app/slot.h"
#include "host/process/strays.h"
#include "model/base/boinc_codes.h"
#include "model/base/text.h"
#include "plan/limits/capacity.h"
#include "state/gpu/fp64.h"
#include "state/rules/estimates.h"
#include "state/rules/stalls.h"
#include "wire/app/app_messages.h"

namespace divvy {
namespace {

// An app that has said it is finished may take this long to exit. Its result counts either way.
constexpr Seconds longest_linger{60};

// An app has this long to make its first call to a GPU before it is taken to have no gate.
constexpr Seconds hook_patience{10};

// Apps print seven digits, so a resumed app's first figure may differ from ours by rounding alone.
bool is_new_checkpoint(Seconds reported, Seconds known) {
    return std::chrono::abs(reported - known) > 6e-7 * known + Seconds{6e-7};
}

}  // namespace

RunningTask::RunningTask(Context& context, Store& store, const Placement& placement,
                         const GpuGrant& grant, StartedApp app,
                         std::function<void(const AppEnd&)> on_end)
    : context_{context},
      store_{store},
      run_{placement},
      gpu_{grant.gpu == nullptr ? std::nullopt : std::optional{*grant.gpu}},
      shared_memory_key_{app.channels.key()},
      session_{context.loop, std::move(app.channels), std::move(app.process),
               project().version_of(task())->is_wrapper, std::move(on_end)},
      cycle_{context.loop, session_.process()},
      cpu_time_at_start_{task().progress->current.cpu_time} {}

void RunningTask::suspend() {
    run_.phase = RunPhase::suspended;
    session_.suspend();
}

void RunningTask::resume() {
    run_.phase = RunPhase::running;
    session_.resume();
}

void RunningTask::quit(Seconds grace) {
    run_.phase = RunPhase::stopping;
    told_to_quit_ = true;
    cycle_.set(std::nullopt);
    session_.stop(aborted_ ? to_app::abort : to_app::quit, grace);
}

void RunningTask::abort(const TaskFailure& failure) {
    if (aborted_) return;
    run_.phase = RunPhase::stopping;
    aborted_ = failure;
    cycle_.set(std::nullopt);
    session_.stop(to_app::abort, quit_grace);
}

void RunningTask::give_up(const std::string& cause) {
    run_.phase = RunPhase::stopping;
    told_to_quit_ = true;
    given_up_because_ = cause;
    session_.kill();
}

void RunningTask::keep_to_cycle(bool has_gate) {
    const std::optional<GpuAssignment>& assignment = run_.placement.assignment;
    if (!assignment) {
        // Tasks take their pauses in turn, so that the load and the heat are even.
        const Share duty = run_.placement.duty;
        const double offset = std::fmod(task().progress->slot * duty.fraction(), 1);
        const bool is_throttled = duty < Share::whole() && run_.phase == RunPhase::running;
        return cycle_.set(is_throttled ? std::optional{Cycle{Share::from_fraction(offset), duty}}
                                       : std::nullopt);
    }
    const bool lacks_gate = !has_gate && steady_clock() - started_at_ > hook_patience;
    const bool cycles = lacks_gate || assignment->mechanism == EnforceWith::suspend_cycle;
    cycle_.set(cycles && run_.phase == RunPhase::running ? assignment->cycle : std::nullopt);
}

// A mask that is not proved may hold all the same, and the task then pays for its limit twice.
void RunningTask::note_proof(const Enforcement& proved) {
    // The proof's own kernels end under the time gate a moment before the mask counts as proved.
    constexpr int looks_for_proof = 3;
    const bool is_confined = !proved.in_space.empty();
    if (std::exchange(run_.is_confined, is_confined) != is_confined) context_.changed();

    const GpuAssignment& assignment = *run_.placement.assignment;
    const bool is_masked =
        assignment.mechanism == EnforceWith::cu_mask && assignment.lane.units != gpu_->all_units();
    if (!is_masked || is_confined || !(proved.time_gate || proved.suspend_cycle)) return;
    if (++looks_without_proof_ < looks_for_proof) return;
    if (!context_.state.unmasked_gpus.insert(gpu_->id).second) return;
    context_.log.alert(project(),
                       fmt::format("cu_mask could not be proved in task {}, so {} is shared by "
                                   "time_gate until the client is restarted",
                                   task().name, gpu_->label()));
    context_.changed();
}

void RunningTask::refresh_init_data() {
    const GpuGrant grant{gpu_ ? &*gpu_ : nullptr,
                         gpu_ ? run_.placement.assignment->usage_in_all() : Share{}};
    if (write_init_file(context_, project(), task(), grant, shared_memory_key_)) {
        session_.announce_new_init_data();
    }
}

void RunningTask::hear_app() {
    trim_errors(context_.dir.slot(task().progress->slot));
    session_.send_heartbeat(task().progress->memory, memory_limit());
    if (take_news() && run_.placement.leaving && run_.phase == RunPhase::running) {
        context_.log.info(project(),
                          fmt::format("Task {} leaves its units at a checkpoint", task().name));
        quit(quit_grace);
        context_.changed();
    }
}

void RunningTask::follow_uploads(EarlyUploads& uploads) {
    if (!may_want_uploads_) return;
    const EarlyUploads::Outcome outcome = uploads.follow(project(), task());
    may_want_uploads_ = outcome.has_open_request;
    if (outcome.has_answered) session_.announce_upload_status();
}

// Says whether the app has made a checkpoint.
bool RunningTask::take_news() {
    const AppSession::News news = session_.take_news();
    if (news.has_trickle_up) collect_trickle_up(context_, project(), task());
    may_want_uploads_ = may_want_uploads_ || news.has_upload;
    if (!news.status) return false;
    Progress& progress = *task().progress;
    note_cpu_time(news.status->cpu_time.value_or(Seconds{}));
    progress.current.fraction_done =
        news.status->fraction_done.value_or(progress.current.fraction_done);

    const Seconds checkpoint = news.status->checkpoint_cpu_time.value_or(Seconds{});
    if (checkpoint <= Seconds{} || !is_new_checkpoint(checkpoint, progress.checkpoint.cpu_time))
        return false;
    progress.checkpoint = progress.current;
    progress.checkpoint.cpu_time = checkpoint;
    progress.early_exits = 0;
    const Result<> written = write_slot_record(context_, project(), task());
    if (!written && store_.disk().is_sound()) context_.log.alert(project(), written.error());
    return true;
}

// An app's own figure leaves out its children, and the tree's leaves out a wrapper's virtual
// machine.
void RunningTask::note_cpu_time(Seconds total) {
    Seconds& cpu_time = task().progress->current.cpu_time;
    cpu_time = std::max(cpu_time, total);
}

void RunningTask::inspect(const ProcessTable& processes, bool has_kernel_running) {
    Progress& progress = *task().progress;
    const TreeUsage usage = processes.usage_below(session_.process().tree_root());
    note_cpu_time(cpu_time_at_start_ + usage.cpu_time);
    progress.memory = usage.memory;
    progress.address_space = usage.address_space;
    progress.peak_memory = std::max(progress.peak_memory, usage.memory);
    Bytes disk = size_of_slot(context_.dir.slot(progress.slot));
    for (const FileRef& ref : task().outputs) {
        disk.count += size_of_file(context_.dir.project(project().url) / ref.file_name)
                          .value_or(Bytes{})
                          .count;
    }
    progress.peak_disk = std::max(progress.peak_disk, disk);
    const Bytes claim = progress.current.elapsed < time_to_grow
                            ? std::max(progress.peak_memory, task().demand.memory)
                            : progress.peak_memory;
    if (claim < planned_memory_ || claim > planned_memory_.times(1.05)) {
        planned_memory_ = claim;
        context_.changed();
    }

    if (finish_note_in(context_.dir, task())) {
        if (!finish_seen_at_) finish_seen_at_ = steady_clock();
        if (steady_clock() - *finish_seen_at_ > longest_linger) session_.kill();
    } else if (const auto failure = exceeded_limit(progress, *project().workunit_of(task()),
                                                   *project().version_of(task()), memory_limit())) {
        abort(*failure);
        context_.changed();
    } else if (has_kernel_running || shows_life(progress, last_life_)) {
        last_life_ = progress.current;
    } else {
        end_if_stalled();
    }
}

void RunningTask::end_if_stalled() {
    Progress& progress = *task().progress;
    const Seconds patience = stall_patience(progress);
    if (run_.phase != RunPhase::running ||
        progress.current.elapsed - last_life_.elapsed < patience ||
        project().is_non_cpu_intensive(*project().version_of(task()))) {
        return;
    }
    const bool is_hopeless = ++progress.stalls >= most_stalls;
    context_.log.alert(
        project(),
        fmt::format(
            "Task {} has stalled: for {} it made no progress and used next to no CPU. It {}.",
            task().name, duration_phrase(patience),
            is_hopeless ? "is given up" : "restarts from its checkpoint"));
    is_hopeless ? abort({code::aborted_by_client, fmt::format("it stalled {} times", most_stalls)})
                : quit(quit_grace);
    context_.changed();
}

Bytes RunningTask::memory_limit() const {
    return most_memory_for_tasks(context_.state.host, context_.preferences);
}

std::optional<double> RunningTask::take_cpu_use() {
    constexpr Seconds long_enough{3};
    const Seconds now = steady_clock();
    if (now - cpu_use_since_ < long_enough) return std::nullopt;
    const Seconds used = task().progress->current.cpu_time;
    return (used - std::exchange(cpu_time_then_, used)) /
           (now - std::exchange(cpu_use_since_, now));
}

ExitFacts RunningTask::exit_facts(const AppEnd& end) {
    const Progress& progress = *task().progress;
    const Result<std::string> pause =
        read_file(context_.dir.slot(progress.slot) / slot_file::temporary_exit);
    ExitFacts facts{.exit_code = end.process.exit_code,
                    .signal = end.process.signal,
                    .start_error = end.start_error,
                    .told_to_quit = told_to_quit_,
                    .aborted = aborted_,
                    .temporary_exit = read_temporary_exit(pause.value_or("")),
                    .early_exits = progress.early_exits};
    if (const std::optional<FinishNote> note = finish_note_in(context_.dir, task())) {
        facts.finish_status = note->status;
        if (!note->message.empty()) {
            context_.log.add(note->is_notice ? Urgency::alert : Urgency::info,
                             project().display_name(), "Message from task: " + note->message);
        }
    }
    return facts;
}

void RunningTask::postpone(const Restart& restart) {
    const TemporaryExit& pause = restart.pause;
    task().postponed_until = wall_clock() + pause.delay;
    task().postponed_because = pause.reason;
    if (restart.counts_as_early) ++task().progress->early_exits;
    context_.log.add(pause.is_notice ? Urgency::alert : Urgency::info, project().display_name(),
                     fmt::format("Task {} postponed for {:.0f} seconds: {}", task().name,
                                 pause.delay.count(), pause.reason));
}

// Some apps ask for a pause where they mean that the device will never do.
bool RunningTask::is_retried_with_fp64(const ExitOutcome& outcome, const AppEnd& end) {
    constexpr Bytes enough_to_judge{16L * 1024};
    const auto* const restart = std::get_if<Restart>(&outcome);
    const bool has_failed =
        std::holds_alternative<TaskFailure>(outcome) && !aborted_ && end.start_error.empty();
    if (!gpu_ || !(has_failed || (restart != nullptr && restart->counts_as_early))) return false;
    const std::string errors =
        read_tail(context_.dir.slot(task().progress->slot) / slot_file::errors, enough_to_judge) +
        '\n' +
        (has_failed ? finish_note_in(context_.dir, task()).value_or(FinishNote{}).message
                    : restart->pause.reason);
    if (!has_failed && !blames_fp64(errors)) return false;
    return retry_with_fp64(context_, store_, project(), task(), *gpu_, errors);
}

ExitOutcome RunningTask::settle(const AppEnd& end) {
    // The signal may have been the keeper's end, and not the app's.
    if (end.process.signal != 0) kill_strays(std::array{context_.dir.slot(task().progress->slot)});
    take_news();
    note_cpu_time(cpu_time_at_start_ + end.cpu_time);
    ExitOutcome outcome = judge_exit(exit_facts(end));
    // An app that could not write even its status has hardly written all of its output.
    const Path finish = context_.dir.slot(task().progress->slot) / slot_file::finish;
    const bool is_suspect =
        std::holds_alternative<TaskFailure>(outcome) || size_of_file(finish) == Bytes{0};
    if (is_suspect && !aborted_ && !store_.disk().is_sound()) {
        remove_path(finish);
        outcome = Restart{{Seconds{0}, "it failed while the disk did"}, false};
    }
    if (is_retried_with_fp64(outcome, end)) return Stopped{};
    // A task that ends before it was ever measured is all that there is to go by.
    if (gpu_ && cpu_use_since_ == started_at_ && std::holds_alternative<Finished>(outcome)) {
        if (const std::optional<double> cpus = take_cpu_use()) {
            learn_cpu_use(project().stats_for(*project().version_of(task())), *cpus);
        }
    }
    if (const auto* restart = std::get_if<Restart>(&outcome)) postpone(*restart);
    const bool has_stopped = std::holds_alternative<Stopped>(outcome) && given_up_because_.empty();
    if (std::holds_alternative<Restart>(outcome) || has_stopped)
        task().progress->current = task().progress->checkpoint;
    return outcome;
}

}  // namespace divvy
