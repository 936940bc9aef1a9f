// The commands that show projects, tasks and transfers.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

void show_state(Session& session);
void show_simple_info(Session& session);
void show_projects(Session& session);
void show_project_urls(Session& session);
void show_tasks(Session& session);
void show_old_tasks(Session& session);
void show_transfers(Session& session);

}  // namespace divvy::boinccmd
