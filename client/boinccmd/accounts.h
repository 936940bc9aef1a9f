// The commands for which the client asks a project's web site or an account manager.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

void show_project_config(Session& session);
void look_up_account(Session& session);
void create_account(Session& session);
void use_manager(Session& session);
void join_manager(Session& session);
void leave_manager(Session& session);

}  // namespace divvy::boinccmd
