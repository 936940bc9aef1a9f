// Keeping the state on disk: client_state.xml, and between its writes a journal.
#pragma once

#include <string>

#include "daemon/context.h"
#include "model/result.h"

namespace divvy {

class Store {
public:
    explicit Store(Context& context) : context_{context}, save_timer_{context.loop} {}

    // Reads the newest whole state file and the journal that follows on from it. A damaged file is
    // kept aside.
    Result<> load();

    // Adds what was learned of apps to the projects, once they are all there. A damaged file is
    // kept aside.
    Result<> load_lessons();

    Result<> load_gpu_history();
    void save_gpu_history();

    Result<> save();
    void save_lessons();
    void save_credit(const Project& project);

    // For callers that can only carry on: a failure is logged, and tried again later. Says
    // whether it was saved.
    bool save_or_log();

    // Within a minute.
    void save_soon();

    // Makes one task's new state durable at once.
    void record(const Project& project, const Task& task);

private:
    void save_traffic();
    Result<> keep_aside(const std::string& name, const std::string& cause);

    Context& context_;
    Timer save_timer_;
    std::string state_md5_;  // of the state file as it is on disk
    std::string saved_lessons_;
    std::string saved_traffic_;
    Seconds history_saved_at_ = steady_clock();
    bool journal_begun_ = false;
};

}  // namespace divvy
