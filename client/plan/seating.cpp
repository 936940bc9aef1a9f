#include "plan/seating.h"

#include <algorithm>
#include <map>
#include <set>

#include "plan/desktop.h"
#include "plan/mechanism.h"
#include "plan/slices.h"
#include "plan/turns.h"
#include "plan/watchdog.h"

namespace divvy {
namespace {

// One GPU while its slices are filled.
struct Card {
    const World& world;
    const Gpu& gpu;
    const GpuSettings& settings;
    const GpuPlan& division;
    std::vector<Allotment> weights;

    bool mixes() const { return division.sharing == Sharing::mixed; }

    const Slice* slice_of(const std::string& project_url) const {
        const auto slice = std::ranges::find_if(division.slices, [&](const Slice& each) {
            return each.owner.empty() || each.owner == project_url;
        });
        if (slice == division.slices.end() || slice->share.is_zero()) return nullptr;
        return settings.rule_for(project_url).percent == Share{} ? nullptr : &*slice;
    }
};

// What the tasks in a slice take up.
class Load {
public:
    bool admits(const std::string& project_url, Share usage, const ProjectRule& rule) const {
        const auto tasks = static_cast<int>(projects_.count(project_url));
        return usage_ + usage <= Share::whole() && tasks < rule.max_tasks.value_or(tasks + 1);
    }

    void add(const std::string& project_url, Share usage) {
        projects_.insert(project_url);
        usage_ += usage;
    }

private:
    Share usage_;
    std::multiset<std::string> projects_;
};

bool runs_on(const Run& run, const Gpu& gpu) {
    return run.placement.seat && run.placement.seat->gpu_id == gpu.id;
}

// Whether a process holds units of `slice` that it must give up before `app` may start there.
// A neighbour that takes slots of time on the same units is no hindrance.
bool is_obstructed(const Slice& slice, const std::string& app, const Card& card) {
    return std::ranges::any_of(card.world.runs, [&](const Run& run) {
        if (!runs_on(run, card.gpu)) return false;
        const Lane& lane = run.placement.seat->lane;
        const Slice* const home = card.slice_of(run.placement.task.project_url);
        if (home == &slice) return lane.units != slice.units || (!card.mixes() && lane.app != app);
        return lane.units.overlaps(slice.units) && (home == nullptr || lane.units != home->units);
    });
}

// Slices follow each other through the period. Stopping a task for the desktop's unit alone would
// be too coarse to help a frame.
std::optional<Cycle> cycle_of(const Slice& slice, const Card& card) {
    const int units = card.gpu.units();
    const Share unreserved = Share::ratio(units - reserved_units(card.gpu, card.settings), units);
    if (card.division.mechanism == EnforceWith::none || slice.share >= unreserved)
        return std::nullopt;
    Cycle cycle{.length = slice.share};
    for (const Slice* earlier = card.division.slices.data(); earlier != &slice; ++earlier)
        cycle.offset += earlier->share;
    return cycle;
}

// Tasks that are on their way out may still hold other units than the slice's, or belong to
// another app. Each such group is a lane, and all lanes together get the slice's share: that is
// how a tighter limit bites before the tasks have moved.
void budget_time(std::span<Placement> placements, const Slice& slice, const Card& card) {
    std::set<Lane> lanes;
    for (const Placement& placement : placements) lanes.insert(placement.seat->lane);
    int held = 0;
    for (const Lane& lane : lanes) held += lane.units.count;
    for (Placement& placement : placements) {
        placement.seat->time =
            std::min(Share::whole(), slice.share / Share::ratio(held, card.gpu.units()));
    }
}

std::optional<Wait> reason_not_to_start(const Candidate& task, const Turn& turn, const Card& card,
                                        bool obstructed) {
    if (task.run != nullptr) return wait::Stopping{};
    if (card.world.state.recovering_gpus.contains(card.gpu.id))
        return wait::GpuRecovering{card.gpu.label()};
    if (turn.is_ending) return wait::TurnEnding{};
    if (!card.mixes() && task.app_key() != turn.holder->app_key()) {
        return wait::OtherAppsTurn{turn.holder->version->app_name};
    }
    if (obstructed) return wait::UnitsNotVacated{};
    return std::nullopt;
}

Load load_of_stopping_tasks(const Slice& slice, const Card& card) {
    Load load;
    for (const Run& run : card.world.runs) {
        const std::string& url = run.placement.task.project_url;
        if (run.phase == RunPhase::stopping && runs_on(run, card.gpu) &&
            card.slice_of(url) == &slice) {
            load.add(url, run.placement.seat->usage);
        }
    }
    return load;
}

// Units, and what confines a process to them, are fixed when it starts.
void keep_place(GpuSeat& seat, const GpuSeat& held, const Gpu& gpu) {
    seat.lane.units = held.lane.units;
    if (held.lane.units != gpu.all_units()) seat.mechanism = held.mechanism;
}

void fill(const Slice& slice, std::vector<const Candidate*> tasks, const Card& card, Plan& plan) {
    const World& world = card.world;
    sort_by_debt(tasks, card.weights);
    const Turn turn = card.mixes() ? Turn{tasks.front(), world.now}
                                   : choose_turn(tasks, world.preferences.turn_length, world.now);
    plan.valid_until = std::min(plan.valid_until, turn.review_at);
    const std::string holder = card.mixes() ? "" : turn.holder->app_key();
    const bool obstructed = is_obstructed(slice, holder, card);
    std::ranges::stable_sort(tasks, {}, [](const Candidate* each) {
        return std::pair{!each->is_in(RunPhase::running), !each->task->progress};
    });

    const std::size_t first = plan.placements.size();
    Load staying;
    Load present = load_of_stopping_tasks(slice, card);
    for (const Candidate* task : tasks) {
        const std::string& url = task->project->url;
        const ProjectRule rule = card.settings.rule_for(url);
        GpuSeat seat{.gpu_id = card.gpu.id,
                     .lane = {slice.owner, card.mixes() ? "" : task->app_key(), slice.units},
                     .usage = rule.gpu_usage.value_or(task->version->gpu->count),
                     .turn_began = turn.began,
                     .mechanism = card.division.mechanism,
                     .cycle = cycle_of(slice, card)};
        bool leaving = false;
        if (task->is_in(RunPhase::running)) {
            keep_place(seat, *task->run->placement.seat, card.gpu);
            leaving = turn.is_ending || seat.lane.app != holder || seat.lane.units != slice.units ||
                      seat.mechanism != card.division.mechanism ||
                      !staying.admits(url, seat.usage, rule);
        } else {
            std::optional<Wait> reason = reason_not_to_start(*task, turn, card, obstructed);
            if (!reason && !present.admits(url, seat.usage, rule)) reason = wait::SliceFull{};
            if (reason) {
                plan.waiting.insert_or_assign(task->id(), *reason);
                continue;
            }
        }
        if (!leaving) staying.add(url, seat.usage);
        present.add(url, seat.usage);
        plan.placements.push_back({task->id(), seat, leaving});
    }
    budget_time(std::span{plan.placements}.subspan(first), slice, card);
}

std::optional<Wait> pause_after_hangs(const Candidate& task, const Gpu& gpu, const World& world,
                                      Plan& plan) {
    if (world.state.hangs.empty()) return std::nullopt;
    const HangRecord record =
        hangs_of(world.state, task.project->url, task.version->app_name, gpu.id, world.now);
    if (world.now >= next_try(record)) return std::nullopt;
    plan.valid_until = std::min(plan.valid_until, next_try(record));
    if (record.strikes >= strikes_for_quarantine) return wait::Quarantined{gpu.label()};
    return task.run == nullptr ? std::optional<Wait>{wait::AfterHang{gpu.label()}} : std::nullopt;
}

// A reason from a GPU that could take the task says more than one from a GPU that never can.
std::vector<const Candidate*> suited_to(const Gpu& gpu, const std::vector<Candidate>& candidates,
                                        const World& world, Plan& plan) {
    std::vector<const Candidate*> suited;
    for (const Candidate& task : candidates) {
        if (!task.version->gpu || task.version->gpu->type != gpu.type) continue;
        if (!task.gpu_id.empty() && task.gpu_id != gpu.id) continue;
        std::optional<Wait> reason = obstacle(*task.project, *task.version, gpu, world.config);
        if (!reason) reason = pause_after_hangs(task, gpu, world, plan);
        if (reason) {
            plan.waiting.try_emplace(task.id(), *reason);
        } else {
            suited.push_back(&task);
        }
    }
    return suited;
}

}  // namespace

void plan_gpu(const Gpu& gpu, std::vector<Candidate>& candidates, const World& world, Plan& plan) {
    const std::vector<const Candidate*> suited = suited_to(gpu, candidates, world, plan);
    std::vector<Claim> claims;
    for (const Project& project : world.state.projects) {
        claims.push_back({project.url, project.resource_share,
                          std::ranges::count(suited, &project, &Candidate::project) > 0});
    }
    const GpuSettings settings = world.config.policy.settings_for(gpu);
    const Shrinkage shrinkage = shrinkage_of(gpu, settings, world.desktop);
    GpuPlan& division = plan.gpus.emplace_back(divide(gpu, settings, claims, shrinkage.limit));
    division.manners = manners_on(gpu, settings, world.desktop);
    const Share usual = boinc_part(gpu, settings).share;
    if (shrinkage.limit < usual) division.shrunk_because = shrinkage.reason;
    const Card card{world, gpu, settings, division, apportion(usual, settings, claims)};

    std::map<const Slice*, std::vector<const Candidate*>> by_slice;
    for (const Candidate* task : suited) {
        if (const Slice* slice = card.slice_of(task->project->url)) {
            by_slice[slice].push_back(task);
        } else {
            plan.waiting.try_emplace(task->id(), wait::NoShare{gpu.label()});
        }
    }
    for (const auto& [slice, tasks] : by_slice) fill(*slice, tasks, card, plan);

    std::set<TaskId> placed;
    for (const Placement& placement : plan.placements) {
        placed.insert(placement.task);
        plan.waiting.erase(placement.task);
    }
    std::erase_if(candidates, [&](const Candidate& task) { return placed.contains(task.id()); });
}

}  // namespace divvy
