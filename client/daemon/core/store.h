// The state's owner. Everyone else reads it, and changes it only through here, so what is stored
// and when a plan is made follow from the change itself.
#pragma once

#include <functional>

#include "daemon/core/clock.h"
#include "daemon/core/disk_watch.h"
#include "daemon/core/inputs.h"
#include "daemon/core/state_files.h"
#include "state/effects.h"

namespace divvy {

// What a change is, where no rule in client/state says what it calls for.
enum class Change {
    measurement,   // it goes with the next save, and plans see it when they next come
    statistic,     // it is stored within a minute
    circumstance,  // it needs a new plan
    setting,       // it needs a new plan, and is stored once the current event is handled
};

class Store {
public:
    Store(EventLoop& loop, Log& log, DataDir dir, const Inputs& inputs,
          std::function<void(When)> replan)
        : log_{log},
          dir_{std::move(dir)},
          replan_{std::move(replan)},
          files_{state_, dir_, log, inputs.gpus},
          disk_{loop, log, dir_, [this] { return save(); },
                [this](const std::string& fault) {
                    edit(Change::circumstance).disk_fault = fault;
                    state_.is_disk_full = fault == full_disk_phrase;
                }},
          save_timer_{loop} {}

    std::function<void(const FinishedTask&)> on_finished;

    const State& state() const { return state_; }
    const DataDir& dir() const { return dir_; }
    StateFiles& files() { return files_; }
    DiskWatch& disk() { return disk_; }

    // Runs one of the `apply` functions of client/state, and carries out its effects.
    template <class... Event>
    Effects send(const Event&... event) {
        Effects effects = apply(state_, event..., wall_clock());
        perform(effects);
        return effects;
    }
    // Leaves to the caller what is to be done to processes and GPUs.
    void perform(const Effects& effects);

    State& edit(Change change);
    Project& edit(Change change, const std::string& url) { return *edit(change).project(url); }

    // Walks the projects' folders and the slots.
    void measure_disk(Change change = Change::measurement);

    // Lets what waits for room on the disk go on, if there is more.
    void look_for_room();

    // Runs a user's command, and stores what it has set before saying that it has succeeded.
    Result<> commit(const std::function<Result<>()>& command);
    // At once if the state file alone does not give what was loaded, and otherwise soon.
    void save_after_loading();
    Result<> save();

private:
    // A failure pauses all work until the state can be saved. Says whether it was.
    bool save_or_pause();
    void save_soon();
    bool write_down(const Effects& effects);
    void change_slot(const SlotChange& change, bool may_delete);
    void log_job(const TaskId& id);

    State state_;
    Log& log_;
    DataDir dir_;
    std::function<void(When)> replan_;
    StateFiles files_;
    DiskWatch disk_;
    Timer save_timer_;
    bool has_new_setting_ = false;
};

}  // namespace divvy
