#include <array>

#include "boinccmd/form.h"
#include "boinccmd/handlers.h"

namespace divvy::boinccmd {
namespace {

constexpr std::string_view project_layout = R"(   name: {project_name}
   master URL: {master_url}
   user_name: {user_name}
   team_name: {team_name}
   resource share: {resource_share:f}
   user_total_credit: {user_total_credit:f}
   user_expavg_credit: {user_expavg_credit:f}
   host_total_credit: {host_total_credit:f}
   host_expavg_credit: {host_expavg_credit:f}
   nrpc_failures: {nrpc_failures:d}
   master_fetch_failures: {master_fetch_failures:d}
   master fetch pending: {master_url_fetch_pending:yes}
   scheduler RPC pending: {sched_rpc_pending:yes}
   trickle upload pending: {trickle_up_pending:yes}
   attached via Account Manager: {attached_via_acct_mgr:yes}
   ended: {ended:yes}
   suspended via GUI: {suspended_via_gui:yes}
   don't request more work: {dont_request_more_work:yes}
   disk usage: {disk_usage:.2fM}MB
   last RPC: {last_rpc_time:ctime}

   project files downloaded: {project_files_downloaded_time:f}
)";

constexpr std::string_view link_layout = R"(GUI URL:
   name: {name}
   description: {description}
   URL: {url}
)";

constexpr std::string_view record_layout = R"(   jobs succeeded: {njobs_success:d}
   jobs failed: {njobs_error:d}
   elapsed time: {elapsed_time:f}
   cross-project ID: {external_cpid}
)";

constexpr std::string_view workunit_layout = R"(   name: {name}
   FP estimate: {rsc_fpops_est:e}
   FP bound: {rsc_fpops_bound:e}
   memory bound: {rsc_memory_bound:.2fM} MB
   disk bound: {rsc_disk_bound:.2fM} MB
)";

constexpr std::string_view uptime_layout = R"(
======== Time stats ========
  now: {now:f}
  on_frac: {on_frac:f}
  connected_frac: {connected_frac:f}
  cpu_and_network_available_frac: {cpu_and_network_available_frac:f}
  active_frac: {active_frac:f}
  gpu_active_frac: {gpu_active_frac:f}
  client_start_time: {client_start_time:ctime}

  previous_uptime: {previous_uptime:f}
  session_active_duration: {session_active_duration:f}
  session_gpu_active_duration: {session_gpu_active_duration:f}
  total_start_time: {total_start_time:ctime}

  total_duration: {total_duration:f}
  total_active_duration: {total_active_duration:f}
  total_gpu_active_duration: {total_gpu_active_duration:f}
)";

// boinccmd gives the time of completion twice.
constexpr std::string_view old_task_layout = R"(task {result_name}:
   project URL: {project_url}
   app name: {app_name}
   exit status: {exit_status:d}
   elapsed time: {elapsed_time:f} sec
   completed time: {completed_time:stamp}
   reported time: {completed_time:stamp}
)";

constexpr std::string_view transfer_layout = R"(   name: {name}
   direction: {direction}
   sticky: {sticky:yes}
   xfer active: {active}
   time_so_far: {time_so_far:f}
   bytes_xferred: {last_bytes_xferred:f}
   xfer_speed: {xfer_speed:f}
)";

// Links that are only for team members are inside an <ifteam>.
void print_links(const XmlElement& parent) {
    for (const XmlElement& each : parent.children()) {
        if (each.is("gui_url")) Form{each}.print(link_layout);
        if (each.is("ifteam")) print_links(each);
    }
}

void print_project(const XmlElement& project, std::string_view /*owner*/) {
    Form form{project};
    // Projects escape these names, and the client escapes them again.
    for (const char* name : {"user_name", "team_name"})
        form.set(name, xml_unescape(form.text(name)));
    form.print(project_layout);
    const std::string links = fmt::format("<links>{}</links>", project.child("gui_urls").inner());
    if (const auto parsed = XmlDocument::from_boinc(links, "links", "reply"))
        print_links(parsed->root());
    form.print(record_layout);
}

void print_app(const XmlElement& app, std::string_view owner) {
    Form{app}.set("owner", owner).print("   name: {name}\n   Project: {owner}\n");
}

void print_app_version(const XmlElement& version, std::string_view owner) {
    Form form{version};
    for (const XmlElement& file : version.children("file_ref")) {
        if (Form{file}.flag("main_program")) form.add(file);
    }
    form.set("owner", owner);
    form.print("   project: {owner}\n   application: {app_name}\n   platform: {platform}\n");
    if (!form.text("plan_class").empty()) form.print("   plan class: {plan_class}\n");
    fmt::print("   version: {:.2f}\n", form.integer("version_num") / 100.0);
    if (form.number("avg_ncpus") != 1) form.print("   avg #CPUS: {avg_ncpus:.3f}\n");
    form.print("   estimated GFLOPS: {flops:.2fG}\n   filename: {file_name}\n");
}

void print_workunit(const XmlElement& workunit, std::string_view /*owner*/) {
    Form{workunit}.print(workunit_layout);
    const std::vector<XmlElement> keywords = workunit.child("job_keywords").children("keyword");
    if (!keywords.empty()) fmt::print("   keywords:\n");
    for (const XmlElement& keyword : keywords) Form{keyword}.print("      {name}\n");
}

void print_result(const XmlElement& result, std::string_view /*owner*/) {
    print_task(result);
}

void print_transfer(const XmlElement& transfer, std::string_view /*owner*/) {
    Form form{transfer};
    form.add(transfer.child("persistent_file_xfer")).add(transfer.child("file_xfer"));
    const bool is_upload = form.flag(form.has("is_upload") ? "is_upload" : "generated_locally");
    form.set("direction", is_upload ? "upload" : "download");
    form.set("active", form.has("file_xfer") ? "yes" : "no").print(transfer_layout);
}

struct Section {
    std::string_view title;
    std::string_view element;
    void (*print)(const XmlElement&, std::string_view owner);
};

constexpr Section project_section{"Projects", "project", print_project};
constexpr Section task_section{"Tasks", "result", print_result};
constexpr Section transfer_section{"File transfers", "file_transfer", print_transfer};
constexpr auto state_sections = std::to_array<Section>({
    project_section,
    {"Applications", "app", print_app},
    {"Application versions", "app_version", print_app_version},
    {"Workunits", "workunit", print_workunit},
    task_section,
});

// The state is flat: an element belongs to the project that comes before it.
void print_section(const Section& section, const XmlElement& parent) {
    fmt::print("{}======== {} ========\n", section.element == "project" ? "" : "\n", section.title);
    std::string owner;
    int count = 0;
    for (const XmlElement& each : parent.children()) {
        if (each.is("project")) owner = each.child("project_name").text();
        if (!each.is(section.element)) continue;
        print_entry_number(++count);
        section.print(each, owner);
    }
}

}  // namespace

void show_state(Session& session) {
    const XmlElement reply = session.ask("get_state");
    if (!reply) return;
    const XmlElement state = reply.child("client_state");
    for (const Section& section : state_sections) print_section(section, state);
    Form uptime{state.child("time_stats")};
    if (!state.child("time_stats")) {
        for (const char* name : {"on_frac", "connected_frac", "cpu_and_network_available_frac",
                                 "active_frac", "gpu_active_frac"}) {
            uptime.set(name, "1");
        }
    }
    uptime.print(uptime_layout);
}

void show_simple_info(Session& session) {
    if (const XmlElement reply = session.ask("get_simple_gui_info")) {
        print_section(project_section, reply.child("simple_gui_info"));
        print_section(task_section, reply.child("simple_gui_info"));
    }
}

void show_projects(Session& session) {
    if (const XmlElement reply = session.ask("get_project_status"))
        print_section(project_section, reply.child("projects"));
}

void show_project_urls(Session& session) {
    const XmlElement projects = session.ask("get_project_status").child("projects");
    for (const XmlElement& each : projects.children("project")) Form{each}.print("{master_url}\n");
}

void show_tasks(Session& session) {
    if (const XmlElement reply = ask_for_tasks(session))
        print_section(task_section, reply.child("results"));
}

void show_old_tasks(Session& session) {
    const XmlElement tasks = session.ask("get_old_results").child("old_results");
    for (const XmlElement& each : tasks.children("old_result")) Form{each}.print(old_task_layout);
}

void show_transfers(Session& session) {
    if (const XmlElement reply = session.ask("get_file_transfers"))
        print_section(transfer_section, reply.child("file_transfers"));
}

}  // namespace divvy::boinccmd
