// Projects as stock BOINC's GUI RPCs show them.
#include "wire/gui_rpc/status_rpc.h"

#include <iterator>

#include "model/base/text.h"
#include "wire/records/fields.h"
#include "wire/records/records.h"

namespace divvy {
namespace {

// The server's XML is not passed on as it is: an element in it could pass for one of the project's.
void write_links(XmlWriter& out, const Project& project) {
    const auto document =
        XmlDocument::from_boinc("<p>" + project.account.links + "</p>", "p", "links");
    if (!document || project.account.links.empty()) return;
    std::vector<XmlElement> links = document->root().children("gui_url");
    for (const XmlElement& group : document->root().children("ifteam")) {
        if (project.user_info.team_id != 0)
            std::ranges::copy(group.children("gui_url"), std::back_inserter(links));
    }
    constexpr std::size_t most_links = 50;
    links.resize(std::min(links.size(), most_links));
    out.open("gui_urls");
    for (const XmlElement& link : links) {
        out.open("gui_url");
        for (const char* name : {"name", "description", "url"})
            out.text(name, plain_name(link.child(name).text(), longest_url));
        out.close();
    }
    out.close();
}

void write_pauses(XmlWriter& out, const Project& project, Time now) {
    std::map<std::string, WorkBackoff> backoffs = project.work_backoff;
    backoffs.try_emplace(cpu_resource);
    write_backoffs(out, backoffs);
    for (const auto& [name, way] : {std::pair{"download_backoff", Direction::download},
                                    {"upload_backoff", Direction::upload}}) {
        const Seconds left = project.transfers_paused_until(way) - now;
        if (left > Seconds{0}) out.field(name, left);
    }
}

// BOINC's scheduling priority: it is lower the more the project's REC exceeds its resource share.
double priority_of(const Project& project, const State& state) {
    double work = 0;
    double shares = 0;
    for (const Project& each : state.projects) {
        work += each.rec;
        shares += each.resource_share;
    }
    if (project.resource_share <= 0) return -1000;
    return work > 0 ? -(project.rec / work) / (project.resource_share / shares) : 0;
}

}  // namespace

void write_project_status(XmlWriter& out, const State& state, const Project& project,
                          const ProjectActivity& activity) {
    out.keep_empty_fields();
    out.open("project");
    fields::project_status(out, project);
    out.keep_empty_fields(false);
    out.field("elapsed_time", project.totals.cpu_time + project.totals.gpu_time);
    out.field("disk_usage", static_cast<double>(project.disk_used.count));
    out.field("disk_share", static_cast<double>(activity.disk_allowed.count));
    out.field("send_job_log", project.job_log_wanted_since);
    out.flag("scheduler_rpc_in_progress", activity.is_in_contact);
    out.flag("trickle_up_pending", project.pending_contact == ContactReason::trickle_up);
    out.flag("master_url_fetch_pending", project.scheduler_urls.empty());
    out.field("no_rsc_ams", project.resources_refused_by_manager);
    out.field("no_rsc_pref", project.resources_refused);
    out.field("ams_resource_share_new", project.ams_resource_share);
    write_pauses(out, project, activity.now);
    write_links(out, project);
    out.field("sched_priority", priority_of(project, state));
    if (!project.user_info.venue.empty()) out.field("venue", project.user_info.venue);
    out.field("project_dir", activity.folder);
    // Divvy has no use for these, but some RPC libraries require them.
    for (const char* name : {"master_fetch_failures", "send_time_stats_log"}) out.field(name, 0);
    for (const char* name : {"desired_disk_usage", "project_files_downloaded_time"})
        out.field(name, 0.0);
    out.field("duration_correction_factor", 1.0);
    out.flag("dont_use_dcf", true);
    out.close();
}

void write_projects(XmlWriter& out, const State& state, const ProjectActivityOf& activity) {
    for (const Project& project : state.projects)
        write_project_status(out, state, project, activity(project));
}

}  // namespace divvy
