// Keeping the state on disk: client_state.xml, and between its writes a journal.
#pragma once

#include <string>

#include "daemon/core/context.h"
#include "daemon/core/disk_watch.h"
#include "model/base/result.h"
#include "wire/state/stored_error.h"

namespace divvy {

class Store {
public:
    explicit Store(Context& context)
        : context_{context}, disk_{context, [this] { return save(); }}, save_timer_{context.loop} {}

    DiskWatch& disk() { return disk_; }

    // Has to succeed before the state file is written.
    std::function<Result<>()> claim = [] { return Result<>{}; };

    // Reads the newest whole state file and the journal that follows on from it. A damaged file is
    // kept aside.
    Result<> load();

    // Adds what was learned of apps to the projects, once they are all there. A damaged file is
    // kept aside.
    Result<> load_version_stats();

    Result<> load_hangs();
    Result<> load_retries();
    Result<> load_gpu_history();
    void save_gpu_history();

    Result<> save();
    void save_version_stats();
    // Drops the records that are no longer needed first.
    void save_retries();
    void save_credit(const Project& project);

    // A failure pauses all work until it can be saved. Says whether it was.
    bool save_or_pause();

    // At once if the state file alone does not give what was loaded, and otherwise soon.
    void save_after_loading();

    // Within a minute.
    void save_soon();

    // Stores one task's new state at once, and says whether it could. What is only cached survives
    // the client's death, but perhaps not the computer's.
    bool record(const Project& project, const Task& task,
                Durability durability = Durability::on_disk);

private:
    Result<> adopt_state(State state, const std::string& name, const std::string& md5);
    void make_do_with(std::optional<State> salvaged);
    Result<> write_state_file();
    void save_traffic();
    Result<> keep_aside_if_damaged(const std::string& name, const StoredError& error);
    Result<> keep_aside(const std::string& name, const std::string& cause);

    Context& context_;
    DiskWatch disk_;
    Timer save_timer_;
    std::string state_md5_;  // of the state file, once a journal can follow on from that
    std::string saved_version_stats_;
    std::string saved_retries_;
    std::string saved_traffic_;
    Seconds history_saved_at_ = steady_clock();
    bool journal_begun_ = false;
};

}  // namespace divvy
