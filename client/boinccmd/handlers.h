// The functions that carry out boinccmd's commands. stock_commands.cpp gives them their names.
#pragma once

#include "boinccmd/session.h"

namespace divvy::boinccmd {

// In work_text.cpp and task_text.cpp: projects, tasks and transfers.
void show_state(Session& session);
void show_simple_info(Session& session);
void show_projects(Session& session);
void show_project_urls(Session& session);
void show_tasks(Session& session);
void show_old_tasks(Session& session);
void show_transfers(Session& session);

XmlElement ask_for_tasks(Session& session);
void print_task(const XmlElement& result);
void show_task_summary(Session& session);

// In host_text.cpp: the computer, its disk and its traffic.
void show_host(Session& session);
void show_disk_usage(Session& session);
void show_daily_traffic(Session& session);

// In client_text.cpp: the client's version, modes, settings and messages.
void show_version(Session& session);
void show_modes(Session& session);
void show_proxy(Session& session);
void show_app_config(Session& session);
void show_message_count(Session& session);
void show_messages(Session& session);
void show_notices(Session& session);

// On standard error: what the client has had to tell the user, other than about a project.
void show_alerts(Session& session);

// In orders.cpp: changes to tasks, transfers, projects and settings.
void change_task(Session& session);
void change_transfer(Session& session);
void change_project(Session& session);
void attach_project(Session& session);
void set_mode(Session& session, std::string_view call);
void set_proxy(Session& session);
void set_product_name(Session& session);
void reread_config(Session& session);

// In accounts.cpp: those for which the client asks a project's web site or an account manager.
void show_project_config(Session& session);
void look_up_account(Session& session);
void create_account(Session& session);
void use_manager(Session& session);
void join_manager(Session& session);
void leave_manager(Session& session);

}  // namespace divvy::boinccmd
