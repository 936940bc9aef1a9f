// Looking at the computer.
#pragma once

#include "host/system/files.h"
#include "model/state/host.h"

namespace divvy {

// Brings everything in `host` up to date that the system can tell. Its identity and benchmarks
// stay, and so does its topology, which costs more to read and by which its CPUs are counted.
void refresh_host(Host& host, const Path& data_dir);

// In seconds, now.
int utc_offset();

}  // namespace divvy
