// Trickle messages, which wait as files: in the project's folder on their way up, and in the
// task's slot on their way down.
#pragma once

#include <map>

#include "daemon/core/store.h"
#include "host/system/files.h"
#include "model/plan/contact.h"

namespace divvy {

// Moves the message that the app has left in its slot, if any, and asks for a scheduler contact.
void collect_trickle_up(Store& store, Log& log, const TaskId& task, const Path& slot);

// As many as one request may hold.
std::map<Path, Trickle> waiting_trickles(const DataDir& dir, const Project& project);

Result<> deliver_trickle_down(const DataDir& dir, const Task& task, const Trickle& trickle);

}  // namespace divvy
