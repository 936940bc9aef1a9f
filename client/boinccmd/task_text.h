// A task in full, and as a line of a table.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

XmlElement ask_for_tasks(Session& session);
void print_task(const XmlElement& result);
void show_task_summary(Session& session);

}  // namespace divvy::boinccmd
