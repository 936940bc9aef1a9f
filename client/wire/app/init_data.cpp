#include "wire/app/init_data.h"

#include "model/base/version.h"
#include "wire/config/preferences.h"
#include "wire/records/fields.h"
#include "wire/records/host_info.h"
#include "wire/state/account_file.h"

namespace divvy {
namespace {

void write_project(XmlWriter& out, const InitFacts& facts) {
    const UserInfo& user = facts.project.user_info;
    out.field("userid", user.user_id);
    out.field("teamid", user.team_id);
    out.field("hostid", facts.project.host_id);
    out.field("user_name", user.user_name);
    out.field("team_name", user.team_name);
    fields::credit(out, user);
    out.field("authenticator", facts.project.account.authenticator);
    out.verbatim("project_preferences",
                 read_project_preferences(facts.project.account.preferences, user.venue).for_apps);
    out.field("project_dir", facts.project_dir);
    out.field("boinc_dir", facts.data_dir);
    out.field("resource_share_fraction",
              facts.state.part_of_shares(facts.project, Among::those_with_work));
    out.field("symstore", facts.project.symbol_store);
    if (facts.state.account_manager.is_joined())
        out.field("acct_mgr_url", facts.state.account_manager.url);
}

void write_task(XmlWriter& out, const Task& task, const Workunit& workunit, Seconds offline) {
    out.field("wu_name", workunit.name);
    out.field("result_name", task.name);
    out.field("slot", task.progress()->slot);
    out.field("wu_cpu_time", task.progress()->checkpoint.cpu_time);
    out.field("starting_elapsed_time", task.progress()->checkpoint.elapsed);
    // The app scales its progress into this range.
    out.field("fraction_done_start", 0.0);
    out.field("fraction_done_end", 1.0);
    out.field("rsc_fpops_est", workunit.fpops_estimate);
    out.field("rsc_fpops_bound", workunit.fpops_bound);
    out.field("rsc_memory_bound", workunit.memory_bound);
    out.field("rsc_disk_bound", workunit.disk_bound);
    out.field("computation_deadline", task.deadline - offline);
}

}  // namespace

std::string write_init_data(const InitFacts& facts) {
    const AppVersion version = facts.project.version_to_run(facts.task);
    const Workunit& workunit = *facts.project.workunit_of(facts.task);
    XmlWriter out{"app_init_data"};
    out.field("major_version", boinc_major);
    out.field("minor_version", boinc_minor);
    out.field("release", boinc_release);
    out.field("app_version", version.version_num);
    out.field("app_name", version.app_name);
    out.field("plan_class", workunit.usage().plan_class.empty() ? version.plan_class
                                                                : workunit.usage().plan_class);
    write_project(out, facts);
    write_task(out, facts.task, workunit, facts.preferences.work_buffer);
    out.field("shm_key", facts.shared_memory_key);
    if (!facts.shared_memory_name.empty()) out.field("comm_obj_name", facts.shared_memory_name);
    out.field("client_pid", facts.client_pid);
    out.field("checkpoint_period", facts.preferences.checkpoint_interval);
    // An app's library looks for a GPU of any other type by its vendor's name.
    if (const Gpu* gpu = facts.gpu)
        out.field("gpu_type", known_gpu_type(gpu->type) || gpu->device.vendor.empty()
                                  ? gpu->type
                                  : gpu->device.vendor);
    out.field("gpu_device_num", facts.gpu == nullptr ? -1 : facts.gpu->number);
    out.field("gpu_opencl_dev_index", facts.gpu == nullptr ? -1 : facts.gpu->opencl_index);
    out.field("gpu_usage", facts.gpu_usage);
    out.field("ncpus", version.cpus);
    out.field("no_priority_change", facts.options.no_priority_change);
    out.field("process_priority", facts.options.process_priority);
    out.field("process_priority_special", facts.options.process_priority_special);
    out.field("vm_extensions_disabled", facts.state.host.has_vm_extensions_off);
    out.field("vbox_window", facts.options.vbox_window);
    if (facts.proxy.is_set()) out.record("proxy_info", facts.proxy, fields::proxy);
    Host host = facts.state.host;
    if (facts.options.ncpus > 0) host.cpus = facts.options.ncpus;
    write_host_info(out, host, facts.gpus);
    write_preferences(out, facts.preferences);
    for (const FileRef& ref : version.files) out.field("app_file", ref.file_name);
    return out.finish();
}

}  // namespace divvy
