#include "wire/scheduler_request.h"

#include <algorithm>

#include "model/text.h"
#include "model/version.h"
#include "wire/fields.h"
#include "wire/host_info.h"
#include "wire/preferences.h"
#include "wire/records.h"

namespace divvy {
namespace {

double resource_share_fraction(const RequestFacts& facts) {
    double total = 0;
    for (const Project& project : facts.state.projects) total += project.resource_share;
    return total > 0 ? facts.project.resource_share / total : 1;
}

void write_work_request(XmlWriter& out, const RequestFacts& facts) {
    const std::map<std::string, WorkRequest>& work = facts.contact.work;
    const WorkRequest cpu = work.contains(cpu_resource) ? work.at(cpu_resource) : WorkRequest{};
    for (const auto* name : {"resource_share_fraction", "rrs_fraction", "prrs_fraction"}) {
        out.field(name, resource_share_fraction(facts));
    }
    out.field("duration_correction_factor", 1.0);
    out.field("dont_send_work", facts.project.no_new_work);
    out.field("work_req_seconds", cpu.duration);
    out.field("cpu_req_secs", cpu.duration);
    out.field("cpu_req_instances", cpu.instances);
    out.field("estimated_delay", cpu.delay);
    out.field("client_cap_plan_class", true);
}

// Without figures for the disk, a server sends no work.
void write_host(XmlWriter& out, const RequestFacts& facts) {
    Host host = facts.state.host;
    host.cpus = facts.usable_cpus;
    // Unknown elements stay out: servers read their children as if they were the host's.
    out.open("host_info");
    fields::host(out, host);
    out.field("n_usable_coprocs", static_cast<int>(facts.gpus.size()));
    out.close();
    out.open("disk_usage");
    out.field("d_boinc_used_total", facts.disk_used);
    out.field("d_boinc_used_project", facts.disk_used_by_project);
    out.field("d_project_share",
              0.9 * static_cast<double>(host.disk_free.count + facts.disk_used.count) /
                  static_cast<double>(facts.state.projects.size()));
    out.close();
    write_coprocs(out, facts.gpus, facts.contact.work);
}

void write_report(XmlWriter& out, const Project& project, const Task& task) {
    out.open("result");
    fields::task_identity(out, task);
    fields::task_outcome(out, task);
    out.field("app_version_num", task.version_num);
    out.verbatim("stderr_out", fmt::format("<core_client_version>{}</core_client_version>\n{}",
                                           boinc_version, stderr_block(task.stderr_text)));
    for (const FileRef& ref : task.outputs) {
        const File* const file = project.file(ref.file_name);
        if (file == nullptr || !file->uploaded) continue;
        out.open("file_info");
        out.field("name", file->name);
        out.field("nbytes", file->size);
        out.field("max_nbytes", file->max_size);
        out.field("md5_cksum", file->md5);
        out.field("upload_url", file->upload_urls);
        out.close();
    }
    out.close();
}

void write_trickle(XmlWriter& out, const Trickle& trickle) {
    out.open("msg_from_host");
    out.field("result_name", trickle.task_name);
    out.field("time", static_cast<std::int64_t>(trickle.time.time_since_epoch().count()));
    out.rest(replace_all(trickle.text, "</msg_from_host>", "< /msg_from_host>"));
    out.close();
}

// A server takes a task that is not listed for lost. <app_version> is a position in the list of
// versions.
void write_holdings(XmlWriter& out, const Project& project) {
    out.open("app_versions");
    for (const AppVersion& sent : project.versions) {
        AppVersion version = project.app_config.applied_to(sent);
        version.flops = version.speed();
        out.record("app_version", version, fields::version_summary);
    }
    out.close();
    out.open("other_results");
    for (const Task& task : project.tasks) {
        if (task.ready_to_report) continue;
        out.open("other_result");
        out.field("name", task.name);
        if (const AppVersion* version = project.version_of(task)) {
            out.field("app_version", static_cast<int>(version - project.versions.data()));
        }
        out.field("plan_class", task.plan_class);
        out.close();
    }
    out.close();
}

}  // namespace

std::string write_scheduler_request(const RequestFacts& facts) {
    const Project& project = facts.project;
    XmlWriter out{"scheduler_request"};
    out.field("authenticator", project.account.authenticator);
    out.field("hostid", project.host_id);
    out.field("rpc_seqno", project.rpc_seqno);
    write_client_version(out);
    out.field("client_brand", fmt::format("Divvy {}", divvy_version));
    write_work_request(out, facts);
    out.field("platform_name",
              project.anonymous_platform ? "anonymous" : facts.state.host.platform);
    out.verbatim("code_sign_key", project.code_sign_key);
    out.open("working_global_preferences");
    write_preferences(out, facts.preferences);
    out.close();
    out.field("cross_project_id", project.standing.cross_project_id);
    write_host(out, facts);
    for (const Task& task : project.tasks) {
        if (task.ready_to_report) write_report(out, project, task);
    }
    for (const Trickle& trickle : facts.trickles) write_trickle(out, trickle);
    write_holdings(out, project);
    return out.finish();
}

}  // namespace divvy
