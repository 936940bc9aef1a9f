// The commands that change tasks, transfers, projects and settings.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

void change_task(Session& session);
void change_transfer(Session& session);
void change_project(Session& session);
void attach_project(Session& session);
void set_mode(Session& session, std::string_view call);
void set_proxy(Session& session);
void set_product_name(Session& session);
void reread_config(Session& session);

}  // namespace divvy::boinccmd
