#include "daemon/gpu/watchdog.h"

#include <algorithm>

#include "daemon/core/clock.h"
#include "gpu/detect.h"
#include "host/process/process_table.h"
#include "state/gpu/hangs.h"
#include "state/rules/backoff.h"
#include "wire/state/hang_file.h"

namespace divvy {
namespace {

constexpr Seconds probe_patience{60};
constexpr Seconds longest_interval{5};

}  // namespace

std::vector<Watchdog::Hang> Watchdog::find_hangs(std::span<const Run> runs) {
    const Seconds now = steady_clock();
    const Seconds interval = now - std::exchange(looked_at_, now);
    std::map<TaskId, Seconds> excused;
    std::map<std::string, std::pair<Seconds, Hang>> worst;
    std::vector<Hang> hangs;
    for (const Run& run : runs) {
        const TaskId& id = run.placement.task;
        const GateStatus news = enforcer_.status_of(run.placement);
        if (run.phase != RunPhase::running) continue;
        if (news.lost_device) hangs.push_back({id, lost_gpu});
        if (news.lost_device || !news.executing_since) continue;

        Seconds& since = excused[id] = std::max(*news.executing_since, excused_until_[id]);
        // A process that is stopped, alone or with everything else, cannot tell that its kernel has
        // ended.
        if (interval > longest_interval || std::ranges::any_of(news.busy_pids, is_stopped))
            since = std::min(now, since + interval);
        const Seconds age = now - since;
        const std::optional<std::string> cause = overrun_of(run, runs, age);
        if (!cause) continue;
        auto& [oldest, hang] = worst[run.placement.assignment->gpu_id];
        if (age >= oldest) std::tie(oldest, hang) = std::pair{age, Hang{id, *cause}};
    }
    for (const Run& run : runs) {
        if (run.placement.assignment && worst.contains(run.placement.assignment->gpu_id))
            excused[run.placement.task] = now;
    }
    excused_until_ = excused;

    for (const auto& [gpu_id, entry] : worst) hangs.push_back(entry.second);
    return hangs;
}

std::optional<std::string> Watchdog::overrun_of(const Run& run, std::span<const Run> runs,
                                                Seconds executing_for) const {
    const GpuAssignment& assignment = *run.placement.assignment;
    const Gpu* const gpu = gpu_with_id(context_.gpus, assignment.gpu_id);
    if (gpu == nullptr) return std::nullopt;
    const auto tasks_in_lane = std::ranges::count_if(runs, [&](const Run& other) {
        const std::optional<GpuAssignment>& theirs = other.placement.assignment;
        return theirs && theirs->gpu_id == assignment.gpu_id && theirs->lane == assignment.lane;
    });
    const Seconds limit =
        hang_limit(context_.config.policy.settings_for(*gpu), *gpu, assignment.lane.units,
                   static_cast<int>(tasks_in_lane), record_of(run.placement));
    if (executing_for <= limit) return std::nullopt;
    return fmt::format("a kernel ran for more than {:.0f} s", limit.count());
}

std::string Watchdog::strike(const Placement& placement, Strike kind) {
    const Time now = wall_clock();
    const HangRecord record = after_hang(record_of(placement), placement.task.name, kind, now);
    remember(context_.state.hangs, record, now);
    save();
    if (is_quarantined(record)) {
        return fmt::format(
            " After {} hangs in a row, {} is quarantined on this GPU for a day; updating the "
            "project lifts that.",
            record.strikes, record.app);
    }
    if (next_try(record) <= now) return "";
    return fmt::format(" As several of its tasks have hung, {} pauses for {:.0f} s.", record.app,
                       (next_try(record) - now).count());
}

// No app is blamed, but Windows counts the reset all the same.
void Watchdog::note_shared_loss(const Gpu& gpu) {
    const Time now = wall_clock();
    const HangRecord earlier = hangs_of(context_.state, "", "", gpu.id, now);
    remember(context_.state.hangs, after_hang(earlier, "", Strike::lost_gpu, now), now);
    save();
}

void Watchdog::probe(const std::string& gpu_id) {
    context_.state.recovering_gpus.insert(gpu_id);
    const Time now = wall_clock();
    if (!probes_.contains(gpu_id)) probe_later(gpu_id, end_of_rest(context_.state, now) - now);
}

void Watchdog::note_success(const Placement& placement) {
    HangRecord record = record_of(placement);
    if (std::exchange(record.strikes, 0) == 0) return;
    record.tasks.clear();
    remember(context_.state.hangs, record, wall_clock());
    save();
}

void Watchdog::forgive(const Project& project) {
    if (std::erase_if(context_.state.hangs, [&](const HangRecord& record) {
            return record.project_url == project.url;
        }) > 0)
        save();
}

HangRecord Watchdog::record_of(const Placement& placement) const {
    const Project& project = *context_.state.project(placement.task.project_url);
    const std::string& app = project.workunit_of(*project.task(placement.task.name))->app_name;
    return hangs_of(context_.state, project.url, app, placement.assignment->gpu_id, wall_clock());
}

void Watchdog::save() {
    const Result<> saved =
        replace_file(context_.dir / hang_file, write_hangs(context_.state.hangs));
    if (!saved) context_.log.alert(saved.error());
}

void Watchdog::start_probe(const Gpu& gpu) {
    Probe& probe = probes_.try_emplace(gpu.id, context_.loop).first->second;
    probe.output.clear();
    Result<ChildProcess> process = ChildProcess::start(
        probe_of(gpu, gpu.device.cuda_index ? Api::cuda : Api::opencl, "work", {"1", "0"}));
    if (!process) return end_probe(gpu);
    probe.process.emplace(std::move(*process));
    probe.timer.after(probe_patience, [this, gpu] { end_probe(gpu); });
    probe.output_watch.emplace(context_.loop, probe.process->socket(), Readiness::readable,
                               [this, gpu, &probe] {
                                   const std::optional<std::string> more = probe.process->receive();
                                   more ? void(probe.output += *more) : end_probe(gpu);
                               });
}

void Watchdog::end_probe(const Gpu& gpu) {
    Probe& probe = probes_.at(gpu.id);
    probe.output_watch.reset();
    probe.process.reset();
    if (rate_in(probe.output) > 0) {
        context_.log.info(gpu.label() + " has passed its probe");
        context_.state.recovering_gpus.erase(gpu.id);
        probes_.erase(gpu.id);
        return context_.changed();
    }
    // A driver may take some seconds to reset a GPU.
    const Seconds pause = doubling_backoff(Seconds{4}, std::chrono::hours{1}, ++probe.failures, 1);
    context_.log.alert(
        fmt::format("{} has failed its probe and gets no new task; trying again in {:.0f} s",
                    gpu.label(), pause.count()));
    probe_later(gpu.id, pause);
}

void Watchdog::probe_later(const std::string& id, Seconds pause) {
    probes_.try_emplace(id, context_.loop).first->second.timer.after(pause, [this, id] {
        if (const Gpu* const now = gpu_with_id(context_.gpus, id)) return start_probe(*now);
        context_.state.recovering_gpus.erase(id);
        probes_.erase(id);
    });
}

}  // namespace divvy
