#include "state/rules/tallies.h"

#include <algorithm>

namespace divvy {
namespace {

double weight_of_run(const Placement& placement, const RunUse& use) {
    return std::max(placement.assignment ? use.portion.of_gpu : placement.cpu_count, 1e-6);
}

void take_measures(FinishedTask& record, const Progress& progress) {
    const Tally& tally = progress.tally;
    record.kind.device = progress.gpu_ids.empty() ? cpu_resource : progress.gpu_ids.front();
    if (progress.peak_memory > Bytes{}) record.peak_memory = progress.peak_memory;
    if (tally.video_memory > Bytes{}) record.peak_video_memory = tally.video_memory;
    if (tally.ran <= Seconds{0}) return;
    if (tally.earlier == Seconds{0}) record.began = tally.began;
    record.device_time = record.wall * tally.mean_of(tally.device);
    record.share = Share::from_fraction(std::clamp(tally.mean_of(tally.share), 0.0, 1.0));
    record.tasks_beside = tally.mean_of(tally.beside);
    if (tally.busy) record.gpu_time = std::min(*tally.busy, tally.ran);
    // The first reading of power comes a second or so after a card's first task.
    if (tally.metered >= tally.ran / 2) record.joules = tally.joules * (tally.ran / tally.metered);
}

}  // namespace

std::vector<Company> companies_of(std::span<const Run> runs, std::span<const RunUse> uses) {
    int on_cpus = 0;
    double cpus = 0;
    std::vector<std::size_t> on_gpus;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (runs[i].phase == RunPhase::suspended) continue;
        if (runs[i].placement.assignment) {
            on_gpus.push_back(i);
        } else {
            ++on_cpus;
            cpus += weight_of_run(runs[i].placement, uses[i]);
        }
    }
    std::vector<Company> companies(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Placement& own = runs[i].placement;
        if (runs[i].phase == RunPhase::suspended) continue;
        if (!own.assignment) {
            companies[i] = {.beside = on_cpus - 1, .part = weight_of_run(own, uses[i]) / cpus};
            continue;
        }
        Company& company = companies[i] = {.beside = -1, .batch = 0};
        double all = 0;
        for (const std::size_t j : on_gpus) {
            const Placement& other = runs[j].placement;
            if (other.assignment->gpu_id != own.assignment->gpu_id) continue;
            ++company.beside;
            all += weight_of_run(other, uses[j]);
            if (other.assignment->lane != own.assignment->lane) continue;
            ++company.batch;
            company.batch_busy += uses[j].busy.value_or(Seconds{});
            company.is_mixed = company.is_mixed || other.task.project_url != own.task.project_url;
        }
        company.part = weight_of_run(own, uses[i]) / all;
    }
    return companies;
}

void count_use(Tally& tally, const Placement& placement, const RunUse& use, const Company& company,
               Seconds time) {
    tally.ran += time;
    tally.share += time * (placement.assignment ? use.portion.of_lane : placement.duty.fraction());
    tally.beside += time * company.beside;
    tally.batch += time * company.batch;
    tally.device += time * company.part;
    if (company.is_mixed) tally.mixed += time;
    if (use.busy) tally.busy = tally.busy.value_or(Seconds{}) + *use.busy;
    tally.batch_busy += company.batch_busy;
    if (!use.watts) return;
    tally.joules += *use.watts * time.count() * company.part;
    tally.metered += time;
}

Tally later_of(const Tally& one, const Tally& other) {
    return other.ran > one.ran ? other : one;
}

FinishedTask record_of(const Project& project, const Task& task, TaskOutcome outcome,
                       std::string_view errors, Time now) {
    const std::size_t kept = outcome == TaskOutcome::succeeded ? 4096 : 16'384;
    const Workunit* const workunit = project.workunit_of(task);
    const AppVersion* const version = project.version_of(task);
    FinishedTask record{
        .name = task.name,
        .kind = {project.url, project.display_name(), workunit == nullptr ? "" : workunit->app_name,
                 version == nullptr ? task.version_num : version->version_num, task.plan_class},
        .outcome = outcome,
        .finished = now,
        .credit = outcome == TaskOutcome::succeeded ? credit_for(task.demand.operations) : 0};
    if (const Progress* const progress = task.progress()) {
        record.wall = task.wall_time();
        record.weighted = progress->current.elapsed;
        record.cpu_time = progress->current.cpu_time;
        record.errors = errors.substr(errors.size() - std::min(errors.size(), kept));
        take_measures(record, *progress);
    }
    return record;
}

}  // namespace divvy
