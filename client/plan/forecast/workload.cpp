#include "plan/forecast/workload.h"

#include <algorithm>
#include <string_view>

#include "model/config/timetable.h"
#include "plan/limits/sandboxing.h"
#include "plan/limits/suspend_reasons.h"
#include "state/file_transitions.h"
#include "state/gpu/fp64.h"
#include "state/rules/app_holds.h"

namespace divvy {
namespace {

// The hours that are set count at once, and other causes once they have shown.
double network_part_of(const World& world) {
    constexpr double least = 0.02;
    const Uptime& uptime = world.state.uptime;
    const double seen = uptime.networking / std::max(uptime.computing, least);
    const double set = allowed_part(world.preferences.network_hours) /
                       std::max(allowed_part(world.preferences.computing_hours), least);
    const bool ignores_hours = world.state.network_mode.lasting == Mode::always;
    return std::clamp(ignores_hours ? seen : std::min(seen, set), least, 1.0);
}

double mean_speed(std::span<const Fit> fits, double otherwise) {
    double total = 0;
    int count = 0;
    for (const Fit& fit : fits) {
        if (!fit.is_usable()) continue;
        total += fit.speed;
        ++count;
    }
    return count > 0 ? total / count : otherwise;
}

void add_queues(int index, const World& world, Workload& load) {
    const Project& project = world.state.projects[index];
    const auto first_app = std::ssize(load.apps);
    for (const AppVersion* each : project.all_versions()) {
        const AppVersion& version = *each;
        Queue& queue = load.queues.emplace_back(queue_for(index, version, load.cards, world));
        const auto app = std::ranges::find(load.apps.begin() + first_app, load.apps.end(),
                                           version.app_name, &Application::name);
        queue.app = static_cast<int>(app - load.apps.begin());
        if (app == load.apps.end()) {
            const AppRule* const rule = project.app_config.rule_for(version.app_name);
            load.apps.push_back({version.app_name, project.url + version.app_name,
                                 rule == nullptr ? std::nullopt : rule->max_concurrent});
        }
        for (const Fit& fit : queue.fits)
            load.valid_until = std::min(load.valid_until, fit.changes_at);
    }
}

// By build; -1 where there is no version to run it with.
std::vector<int> queues_of_builds(const Project& project, int first_queue) {
    std::vector<int> queues;
    queues.reserve(project.builds.size());
    for (const Build& build : project.builds) {
        const AppVersion* const version = project.version_of(build);
        queues.push_back(version == nullptr ? -1 : first_queue + project.position_of(*version));
    }
    return queues;
}

// One project's processes, by their tasks' names.
class Processes {
public:
    Processes(const Project& project, std::span<const Run> runs) {
        for (const Run& run : runs) {
            if (run.placement.task.project_url == project.url) runs_.push_back(&run);
        }
        std::ranges::sort(runs_, {}, name_of);
    }

    const Run* of(const Task& task) const {
        const auto run = std::ranges::lower_bound(runs_, std::string_view{task.name}, {}, name_of);
        return run != runs_.end() && name_of(*run) == task.name ? *run : nullptr;
    }

private:
    static std::string_view name_of(const Run* run) { return run->placement.task.name; }

    std::vector<const Run*> runs_;
};

// A task that has ended a try waits for an event, and not for a time.
Time postponed_until(const Task& task) {
    if (const task_state::Waiting* waiting = task.waiting()) return waiting->postponed.until;
    return task.is<task_state::Running>() ? Time{} : never;
}

bool is_download_stalled(const Project& project, const Task& task, Time now) {
    return std::ranges::any_of(project.files_needed_by(task), [&](const FileRef* ref) {
        const File* const file = project.file(ref->file_name);
        const auto* const absent =
            file == nullptr ? nullptr : std::get_if<file_state::Absent>(&file->state);
        return absent != nullptr && (file->download_urls.empty() || absent->room_needed > Bytes{} ||
                                     now < transfer_due(project, *file, Direction::download));
    });
}

// Says whether the task can be counted on to run soon. If not, other work is fetched in its place.
bool note_suspend_reasons(const Project& project, const Task& task, Time now, Queue& queue,
                          Workload& load) {
    if (task.suspended) queue.has_suspended_task = true;
    if (task.is<task_state::Downloading>() && !queue.is_download_stalled)
        queue.is_download_stalled = is_download_stalled(project, task, now);
    const bool lacks_room =
        task.waiting() != nullptr && task.waiting()->postponed.room_needed > Bytes{};
    if (const Time until = postponed_until(task); now < until) {
        queue.has_postponed_task = queue.has_postponed_task || !lacks_room;
        load.valid_until = std::min(load.valid_until, until);
    }
    // The rest of a failing app's queue would otherwise fail before anything is learned of the
    // first.
    const auto* const failed = std::get_if<task_state::CheckingGpu>(&task.state);
    for (std::size_t card = 0; failed != nullptr && card < queue.fits.size(); ++card) {
        const Gpu& gpu = *load.cards[card].gpu;
        if (gpu.id == failed->gpu_id && !queue.fits[card].pause)
            queue.fits[card].pause = wait::AfterFailure{gpu.label()};
    }
    return !lacks_room && !(task.is<task_state::Downloading>() && *queue.is_download_stalled);
}

// The task that is tried is one with no work to lose, if possible. It is the next in order, and
// after several pauses the one that came last, which is the likeliest to be of another batch.
void hold_tasks(const Project& project, int queue_index, Time now, std::vector<Candidate>& tasks,
                Workload& load) {
    constexpr int pauses_in_order = 3;
    Queue& queue = load.queues[queue_index];
    const AppHold* const hold = hold_of(project, *queue.version);
    const Admission admission = hold == nullptr ? Admission::all : admission_under(*hold, now);
    if (admission == Admission::all) return;
    if (admission == Admission::none) load.valid_until = std::min(load.valid_until, hold->until);
    Candidate* trial = nullptr;
    bool has_waiting_task = false;
    for (Candidate& task : tasks) {
        if (task.queue != queue_index || task.task->waiting() == nullptr) continue;
        if (task.is_ready &&
            (trial == nullptr ||
             (!task.has_begun && (trial->has_begun || hold->pauses > pauses_in_order))))
            trial = &task;
        has_waiting_task = has_waiting_task || task.is_due;
        task.is_due = task.is_ready = false;
    }
    if (admission == Admission::one && trial != nullptr) trial->is_due = trial->is_ready = true;
    // With nothing on hand to try, the project may be asked for something.
    if (admission == Admission::one && !has_waiting_task) return;
    queue.hold = hold->start_error.empty()
                     ? Wait{wait::AppFailing{queue.version->app_name, hold->failures}}
                     : wait::CannotStart{hold->start_error};
}

std::vector<Candidate> gather_tasks(int index, const World& world, Workload& load) {
    const Project& project = world.state.projects[index];
    const std::vector<int> queues = queues_of_builds(project, load.first_queue[index]);
    const Processes processes{project, world.runs};
    std::vector<Candidate> tasks;
    tasks.reserve(project.tasks.size());
    for (const Task& task : project.tasks) {
        if (task.is_ready_to_report()) load.finished[index].push_back(&task);
        if (task.is<task_state::Uploading>()) ++load.uploads[index];
        if (!task.has_work_left() || task.demand.build < 0 || queues[task.demand.build] < 0)
            continue;
        Queue& queue = load.queues[queues[task.demand.build]];
        bool is_due = queue.may_run() && !task.suspended;
        const bool is_ready =
            is_due && !task.is<task_state::Downloading>() && postponed_until(task) <= world.now;
        if (!is_ready && !note_suspend_reasons(project, task, world.now, queue, load))
            is_due = false;
        const Progress* const progress = task.progress();
        if (progress != nullptr)
            queue.largest_seen = std::max(queue.largest_seen, progress->peak_memory);
        tasks.push_back({.task = &task,
                         .run = progress != nullptr ? processes.of(task) : nullptr,
                         .deadline = task.deadline == Time{} ? never : task.deadline,
                         .remaining = remaining_runtime(task, queue, load.cards),
                         .memory_bound = task.demand.memory,
                         .queue = queues[task.demand.build],
                         .has_begun = progress != nullptr,
                         .is_due = is_due,
                         .is_ready = is_ready});
    }
    for (int queue = load.first_queue[index]; queue < load.first_queue[index + 1]; ++queue)
        hold_tasks(project, queue, world.now, tasks, load);
    if (!std::ranges::is_sorted(tasks, {}, &Candidate::deadline)) {
        std::ranges::stable_sort(tasks, {}, &Candidate::deadline);
    }
    return tasks;
}

}  // namespace

Queue queue_for(int project, const AppVersion& version, std::span<const Card> cards,
                const World& world) {
    const Project& owner = world.state.projects[project];
    const Usage usage = owner.app_config.usage_of(version);
    const AppVersionStats* const stats = owner.stats_of(version);
    const App* const app = owner.app(version.app_name);
    const AppRule* const rule = owner.app_config.rule_for(version.app_name);
    Queue queue{.version = &version,
                .project = project,
                .app = -1,
                .cpus = cpus_for(version, usage, stats),
                .is_light = !version.gpu && owner.is_non_cpu_intensive(version),
                .is_exact = app != nullptr && app->fraction_done_exact,
                .is_timed = stats != nullptr && !stats->speeds.empty(),
                .network_part = version.needs_network ? network_part_of(world) : 1,
                .takes_memory_bound =
                    owner.has_strict_memory_bound || version.guest() == Guest::virtual_machine,
                .suspension = suspend_reason_of(owner, version, world),
                .speed = speed_on_cpu(version, stats),
                .memory_part = stats == nullptr ? 1 : stats->memory_part.value_or(1)};
    if (rule != nullptr) queue.is_exact = rule->fraction_done_exact.value_or(queue.is_exact);
    if (is_held_by_sandbox(owner, version, world)) queue.obstacle = wait::InSandbox{};
    if (!version.gpu) return queue;
    queue.cards_needed = std::max(1, cards_for(usage.gpus));
    queue.needs_fp64 = needs_fp64(owner, version, world.config.policy);
    queue.fits = fits_of(project, version, cards, world);
    if (!queue.obstacle)
        queue.obstacle = obstacle_everywhere(queue.fits, version.gpu->type, queue.cards_needed);
    queue.speed = mean_speed(queue.fits, version.speed());
    return queue;
}

Workload gather_workload(const World& world, Leeway leeway) {
    Workload load{.cards = cards_of(world), .valid_until = next_suspend_change(world)};
    for (Card& card : load.cards) card.leeway = leeway;
    std::size_t versions = 0;
    for (const Project& project : world.state.projects)
        versions += project.versions.size() + project.job_versions.size();
    load.queues.reserve(versions);
    load.first_queue.push_back(0);
    load.uploads.resize(world.state.projects.size());
    load.finished.resize(world.state.projects.size());
    for (int project = 0; project < std::ssize(world.state.projects); ++project) {
        add_queues(project, world, load);
        load.first_queue.push_back(static_cast<int>(load.queues.size()));
        load.tasks.push_back(gather_tasks(project, world, load));
    }
    return load;
}

std::vector<int> own_cards(const Task& task, const Queue& queue, std::span<const Card> cards) {
    std::vector<int> own;
    if (task.progress() == nullptr || !queue.uses_gpu()) return own;
    for (const std::string& id : task.progress()->gpu_ids) {
        for (int card = 0; card < std::ssize(cards); ++card) {
            if (cards[card].gpu->id == id && queue.fits[card].is_usable()) own.push_back(card);
        }
    }
    if (std::ssize(own) != queue.cards_needed) own.clear();
    return own;
}

Seconds remaining_runtime(const Task& task, const Queue& queue, std::span<const Card> cards) {
    if (task.progress() == nullptr) return Seconds{task.demand.operations / queue.speed};
    // Merely starting a task must not change the forecast that it was started by.
    const Effort& effort = task.progress()->current;
    const std::vector<int> own =
        effort.elapsed > Seconds{0} ? own_cards(task, queue, cards) : std::vector<int>{};
    const double speed = own.empty() ? queue.speed : queue.fits[own.front()].speed;
    return remaining_runtime(effort, Seconds{task.demand.operations / speed}, queue.is_exact);
}

}  // namespace divvy
