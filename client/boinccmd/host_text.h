// The commands that show the computer, its disk and its traffic.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

void show_host(Session& session);
void show_disk_usage(Session& session);
void show_daily_traffic(Session& session);

}  // namespace divvy::boinccmd
