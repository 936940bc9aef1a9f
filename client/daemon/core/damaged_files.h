// A damaged file is never overwritten unseen: it is kept under another name, with an alert.
#pragma once

#include <string>

#include "daemon/core/log.h"
#include "host/system/files.h"

namespace divvy {

// As in "client_state.xml.damaged-1700000000".
Path name_for_damaged(const Path& path);

// Leaves the file in its place, and copies it unless an earlier start has. Says whether there is a
// copy.
bool keep_copy_of_damaged(const Path& path, const std::string& cause, Log& log);

}  // namespace divvy
