// The running client as managers are shown it, whether they ask or subscribe.
#pragma once

#include "daemon/daemon.h"
#include "model/plan/explanation.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// Each of these writes one whole element.
void show_host(Daemon& daemon, XmlWriter& out);
void show_status(Daemon& daemon, XmlWriter& out);
void show_projects(Daemon& daemon, XmlWriter& out);
void show_tasks(Daemon& daemon, XmlWriter& out, bool active_only);
void show_transfers(Daemon& daemon, XmlWriter& out);
void show_messages(const Log& log, XmlWriter& out, int seen);
void show_whole_state(Daemon& daemon, XmlWriter& out);
void show_simple_view(Daemon& daemon, XmlWriter& out);
void show_screensaver_view(Daemon& daemon, XmlWriter& out);

// Of every task if `name` is empty.
Explanation explanation_of(Daemon& daemon, const std::string& name, bool names_programs);

}  // namespace divvy
