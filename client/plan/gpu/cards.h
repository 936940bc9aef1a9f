// The GPUs in use with their settings, and how well each suits an app.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/plan/world.h"
#include "plan/gpu/part_schedule.h"

namespace divvy {

// What deadlines leave for trying one more task at once than has proved itself.
enum class Leeway {
    ample,
    little,  // no trial begins, and one that has begun runs out
    none,    // a trial's last task is preempted
};

struct Card {
    const Gpu* gpu = nullptr;
    GpuSettings settings;
    Sharing sharing = Sharing::turns;  // never `automatic`
    Share part;                        // BOINC's, when it is not shrunk
    Share asked;                       // the sum of attached projects' percentages
    std::vector<ProjectRule> rules;    // by project
    std::vector<bool> is_running;      // by project: whether a task of it computes here
    Share taken;                       // the sum of the percentages of the projects that run here
    PartSchedule schedule;
    GpuSenses senses;
    Leeway leeway = Leeway::ample;

    // Its tasks are suspended, and keep their places.
    bool is_paused() const { return senses.shrinkage.limit.is_zero(); }
    bool mixes() const { return sharing == Sharing::mixed; }
    bool is_split() const { return sharing == Sharing::split; }

    // The video memory that tasks may take together. Without a sensor a task alone may try for the
    // whole card, as what other programs held at detection may since have been freed.
    std::optional<Bytes> memory_for_tasks() const {
        return senses.memory ? senses.memory->for_tasks : gpu->device.available_memory();
    }
    bool may_try_alone() const { return !senses.memory || senses.memory->may_try_alone; }
    bool is_short_of_memory() const { return senses.memory && senses.memory->is_short; }
};

std::vector<Card> cards_of(const World& world);

// Whether and how well one app version runs on one card.
struct Fit {
    bool is_of_type = false;
    std::optional<Wait> obstacle;  // why it cannot run there, whatever else does
    std::optional<Wait> pause;     // why it cannot start there just now
    Time changes_at = never;
    Share usage;                 // the part of a slice that one task takes
    int full_batch = 1;          // how many tasks fit in a slice by `usage`
    int batch = 1;               // the same, within the limits on tasks and video memory
    Bytes memory;                // the video memory that one task is expected to take
    bool is_unmeasured = false;  // the card could tell that, and has yet to
    int tuned_count = 0;         // under <gpu_usage>auto
    bool is_count_settled = false;
    bool is_on_trial = false;  // with more tasks than have proved themselves
    double speed = 1;
    int grade = 0;  // 0 on the app's fastest cards, and 1 more for each step slower

    bool is_usable() const { return is_of_type && !obstacle; }
};

// How many cards one task takes.
int cards_for(Share usage);

// Returns one fit for each card. `project` is an index into the state's projects.
std::vector<Fit> fits_of(int project, const AppVersion& version, std::span<const Card> cards,
                         const World& world);

// Why tasks with these fits can run nowhere.
std::optional<Wait> obstacle_everywhere(std::span<const Fit> fits, const std::string& type,
                                        int cards_needed);

// Whether the app version could run on some card that has double precision.
bool has_fp64_card_for(const Project& project, const AppVersion& version, const World& world);

}  // namespace divvy
