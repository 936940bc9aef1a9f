// All that planning needs of a data directory, read without a client and without changing it.
#pragma once

#include <optional>

#include "datadir/project_files.h"
#include "model/base/result.h"

namespace divvy {

struct Snapshot {
    State state;
    Config config;
    Preferences preferences;
    bool knows_host = false;
    std::optional<std::vector<Device>> devices;  // absent if no client has recorded them
    Complaints complaints;
};

// Fails on what a client would not accept: a damaged state file, or a cc_config.xml with an error.
Result<Snapshot> read_snapshot(const DataDir& dir);

}  // namespace divvy
