// The commands that show the client's version, modes, settings and messages.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

void show_version(Session& session);
void show_modes(Session& session);
void show_proxy(Session& session);
void show_app_config(Session& session);
void show_message_count(Session& session);
void show_messages(Session& session);
void show_notices(Session& session);

// On standard error: what the client has had to tell the user, other than about a project.
void show_alerts(Session& session);

}  // namespace divvy::boinccmd
