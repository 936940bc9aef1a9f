#include "datadir/understood.h"

#include "model/base/text.h"
#include "wire/config/preferences.h"

namespace divvy {
namespace {

void add_leaf(SettingList& list, const XmlElement& leaf) {
    if (const std::optional<double> number = parse_number(leaf.text())) {
        list.add(leaf.name(), *number);
    } else {
        list.add(leaf.name(), leaf.text());
    }
}

SettingList version_settings(const AppVersion& version) {
    SettingList list;
    list.add("app_name", version.app_name);
    list.add("version_num", version.version_num);
    list.add("platform", version.platform);
    list.add("plan_class", version.plan_class);
    list.add("avg_ncpus", version.cpus);
    if (version.gpu) {
        list.add("gpu_type", version.gpu->type);
        list.add("ngpus", version.gpu->count.fraction());
    }
    if (version.flops > 0) list.add("flops", version.flops);
    list.add("cmdline", version.command_line);
    const auto program = std::ranges::find_if(version.files, &FileRef::main_program);
    if (program != version.files.end()) list.add("main_program", program->file_name);
    return list;
}

SettingList simulated_app_settings(const AppDescription& app) {
    SettingList list;
    list.add("name", app.name);
    list.add("plan_class", app.plan_class);
    list.add("gpu_type", app.gpu_type);
    if (app.gpus) list.add("gpus", app.gpus->fraction());
    list.add("cpus", app.cpus);
    if (app.runtime) list.add("runtime_seconds", app.runtime->count());
    if (app.time_allowed) list.add("deadline_seconds", app.time_allowed->count());
    if (app.queued > 0) list.add("queued", app.queued);
    return list;
}

void add_devices(SettingList& list, const std::vector<Device>& devices) {
    for (const Device& device : devices) {
        SettingList block;
        block.add("name", device.name);
        block.add("vendor", device.vendor);
        block.add("compute_units", device.units);
        if (device.memory) block.add("memory_bytes", device.memory->count);
        list.append("gpu", block);
    }
}

}  // namespace

// The writer knows each preference's name and unit.
SettingList understood(const Preferences& preferences, const XmlElement& override_root) {
    XmlWriter out{"all"};
    write_preferences(out, preferences);
    const XmlDocument written = XmlDocument::from_boinc(out.finish(), "all", "").value();
    SettingList list;
    for (const XmlElement& element : written.root().children().front().children()) {
        // The elements from here on are constants that only stock managers need.
        if (element.is("override_file_present")) break;
        const bool is_about_the_file = element.is("mod_time") || element.is("source_project");
        if (override_root && (is_about_the_file || !override_root.child(element.name()))) continue;
        SettingList day;
        for (const XmlElement& leaf : element.children()) add_leaf(day, leaf);
        if (day.all().empty()) {
            add_leaf(list, element);
        } else {
            list.append(element.name(), day);
        }
    }
    list.add("host_venue", override_root.child("host_venue").text());
    return list;
}

SettingList understood(const AppConfig& config) {
    SettingList list;
    list.add("project_max_concurrent", config.max_concurrent);
    if (config.report_immediately) list.add("report_results_immediately", true);
    for (const AppRule& rule : config.apps) {
        SettingList block;
        block.add("name", rule.name);
        block.add("max_concurrent", rule.max_concurrent);
        block.add("fraction_done_exact", rule.fraction_done_exact);
        if (rule.report_immediately) block.add("report_results_immediately", true);
        if (rule.gpu_usage) block.add("gpu_usage", rule.gpu_usage->fraction());
        block.add("cpu_usage", rule.cpu_usage);
        list.append("app", block);
    }
    for (const VersionRule& rule : config.versions) {
        SettingList block;
        block.add("app_name", rule.app_name);
        block.add("plan_class", rule.plan_class);
        block.add("avg_ncpus", rule.cpus);
        if (rule.gpus) block.add("ngpus", rule.gpus->fraction());
        block.add("cmdline", rule.command_line);
        list.append("app_version", block);
    }
    return list;
}

SettingList understood(const AppCatalog& catalog) {
    SettingList list;
    for (const App& app : catalog.apps) list.add("app", std::vector{app.name});
    for (const File& file : catalog.files) list.add("file", std::vector{file.name});
    for (const AppVersion& version : catalog.versions)
        list.append("app_version", version_settings(version));
    return list;
}

SettingList understood(const Account& account, const ProjectPreferences& preferences) {
    SettingList list;
    list.add("url", account.url);
    list.add("name", account.project_name);
    list.add("has_key", !account.authenticator.empty());
    list.add("resource_share", preferences.resource_share);
    list.add("no_rsc", preferences.resources_refused);
    return list;
}

SettingList understood(const AccountManager& manager) {
    SettingList list;
    list.add("url", manager.url);
    list.add("name", manager.name);
    list.add("login", manager.login);
    list.add("user_name", manager.user_name);
    return list;
}

SettingList understood(const State& state) {
    SettingList list;
    list.add("platform_name", state.host.platform);
    list.add("p_ncpus", state.host.cpus);
    list.add("host_venue", state.venue);
    for (const auto& [name, setting] : {std::pair{"run_mode", state.run_mode},
                                        {"gpu_mode", state.gpu_mode},
                                        {"network_mode", state.network_mode}}) {
        list.add(name, name_of(setting.lasting));
    }
    for (const Project& project : state.projects) {
        SettingList block;
        block.add("url", project.url);
        block.add("name", project.name);
        block.add("resource_share", project.resource_share);
        if (project.suspended) block.add("suspended", true);
        if (project.no_new_work) block.add("no_new_work", true);
        block.add("apps", project.apps.size());
        block.add("tasks", project.tasks.size());
        list.append("project", block);
    }
    return list;
}

SettingList understood(const SchedulerReply& reply) {
    SettingList list;
    list.add("url", reply.project_url);
    list.add("name", reply.project_name);
    list.add("message", reply.messages);
    list.add("request_delay", reply.request_delay.count());
    list.add("tasks", reply.tasks.size());
    for (const AppVersion& version : reply.catalog.versions)
        list.append("app_version", version_settings(version));
    return list;
}

SettingList understood(const Situation& situation) {
    SettingList list;
    list.add("cpus", situation.cpus);
    if (situation.memory) list.add("memory_bytes", situation.memory->count);
    if (situation.devices) add_devices(list, *situation.devices);
    for (const ProjectDescription& project : situation.projects) {
        SettingList block;
        block.add("url", project.url);
        block.add("name", project.name);
        block.add("resource_share", project.resource_share);
        for (const AppDescription& app : project.apps)
            block.append("app", simulated_app_settings(app));
        list.append("project", block);
    }
    for (const Event& event : situation.events) {
        SettingList block;
        block.add("kind", event_kind_names.at(static_cast<std::size_t>(event.kind)));
        block.add("start_seconds", event.start.count());
        if (Time{event.length} != never) block.add("length_seconds", event.length.count());
        if (event.period) block.add("period_seconds", event.period->count());
        block.add("url", event.url);
        block.add("program", event.program);
        list.append("event", block);
    }
    return list;
}

SettingList understood(const std::vector<Device>& devices) {
    SettingList list;
    add_devices(list, devices);
    return list;
}

}  // namespace divvy
