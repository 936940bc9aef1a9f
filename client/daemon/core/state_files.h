// Keeping the state on disk: client_state.xml, a journal between its writes, and Divvy's own files.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "daemon/core/log.h"
#include "host/system/data_dir.h"
#include "model/base/result.h"
#include "model/config/policy.h"
#include "model/state/state.h"

namespace divvy {

class StateFiles {
public:
    StateFiles(State& state, const DataDir& dir, Log& log, const std::vector<Gpu>& gpus)
        : state_{state}, dir_{dir}, log_{log}, gpus_{gpus} {}

    // Has to succeed before the state file is written.
    std::function<Result<>()> claim = [] { return Result<>{}; };

    // Reads the newest state file and the journal that follows on from it. Damage costs only the
    // records that it has hit, and the file is kept aside, here and below.
    Result<> load();
    // Divvy's own files, once the projects are all there.
    Result<> load_own_files();

    // Those that are no part of the state.
    Result<std::vector<TemporaryLimit>> load_temporary_limits();

    Result<> save();
    void save_gpu_failures();
    void save_version_stats();

    bool can_journal() const { return !state_md5_.empty(); }
    Result<> journal(std::span<const TaskId> tasks, Durability durability);

private:
    Result<> adopt_state(State state, const std::string& name, const std::string& md5);
    Result<> salvage(const std::string& damaged, const std::string& earlier, bool is_earlier_whole);
    Result<std::string> read_journal();
    void note_damage(const std::string& name, const std::string& cause);
    Result<> write_state_file();
    Result<> put_next_in_place();
    Result<> load_own(const std::string& name, auto read);

    // Unless the file holds that text already, or is absent while `text` holds no record.
    void save_own(const std::string& name, const std::string& text, bool is_blank);

    State& state_;
    const DataDir& dir_;
    Log& log_;
    const std::vector<Gpu>& gpus_;
    std::string state_md5_;  // of the state file, once a journal can follow on from that
    std::map<std::string, std::string> saved_md5s_;  // by file
    // Damaged state files stay until a new one is on the disk, and then get these names.
    std::map<std::string, Path> damaged_;
    bool is_next_newest_ = false;
    bool journal_begun_ = false;
};

}  // namespace divvy
