#include "models/forms/config_form.h"

#include <cmath>

#include "connection/text.h"
#include "model/config/config.h"
#include "models/forms/card_switch.h"
#include "models/forms/option_fields.h"
#include "models/gpu_words.h"

namespace divvy::manager {
namespace {

constexpr Field::Need must = Field::Need::required;

Section rule_list(const QString& title, const QString& hint, std::string_view path,
                  std::vector<Field> fields) {
    return {title, hint, Place{} / path, std::move(fields), true};
}

Field program_field(std::string path) {
    return {std::move(path), Tr::tr("Program"), Field::Kind::text, must};
}

std::vector<Scope> gpu_scopes(const Inventory& inventory, const Draft& draft) {
    std::vector<Scope> scopes{{Tr::tr("All GPUs"), Place{} / "gpu_partition"}};
    for (const GpuReport& gpu : inventory.gpus) {
        // A <device> for an unused GPU would put that GPU to use.
        if (gpu.unused_because.empty())
            scopes.push_back({label_of(gpu) + ": " + name_of(gpu), own_place(draft, gpu)});
    }
    return scopes;
}

Tab desktop_tab(const std::vector<Scope>& scopes) {
    const Section limits{
        .title = Tr::tr("Make way for the desktop"),
        .fields = {
            option_field(policy_option("yield_to_others"), Tr::tr("Give way to games and video")),
            option_field(policy_option("in_use_percent"),
                         Tr::tr("While the computer is in use, shrink to"), 25),
            option_field(policy_option("desktop_fps"), Tr::tr("Give way to hold this frame rate"),
                         60),
            option_field(policy_option("reserve_compute_units"),
                         Tr::tr("Units always kept for the desktop"), 1)}};
    const Section targets{
        .title = Tr::tr("Heat, power and noise"),
        .fields = {
            option_field(policy_option("max_temperature"), Tr::tr("Temperature at most"), 75),
            option_field(policy_option("max_watts"), Tr::tr("Power at most"), 150),
            option_field(policy_option("max_fan_percent"), Tr::tr("Fan speed at most"), 50)}};
    Field percent =
        option_field(policy_option("percent", OptionScope::shrink_for), Tr::tr("Shrink to"), 25);
    percent.need = must;
    const Section programs =
        rule_list(Tr::tr("Shrink for programs"),
                  Tr::tr("While one of these runs, BOINC gets less of the GPU. No task stops."),
                  "shrink_for", {program_field("program"), percent});
    return {Tr::tr("Desktop"), {limits, targets, programs}, scopes};
}

// People think of tasks per GPU, and the file has the part of a GPU for each task.
Field tasks_per_gpu(const Option& usage) {
    constexpr int most_listed = 10;
    Choices choices{{"auto", Tr::tr("Auto: as many as earn most")}};
    for (int count = 1; count <= most_listed; ++count)
        choices.push_back({value_text(std::floor(100.0 / count) / 100), QString::number(count)});
    return option_field(usage, Tr::tr("Tasks per GPU"), choices);
}

Section project_rules(const Inventory& inventory) {
    const auto option = [](std::string_view name) -> const Option& {
        return policy_option(name, OptionScope::project);
    };
    std::vector<Field> fields{
        project_field(inventory), option_field(option("percent"), Tr::tr("Share"), 25),
        tasks_per_gpu(option("gpu_usage")),
        option_field(option("max_tasks"), Tr::tr("Tasks at most"), 1),
        // The other mechanisms would have no effect on a project.
        choice_field("enforce_with", Tr::tr("Mechanism"),
                     {{"", Tr::tr("The card's")},
                      {"time_gate", Tr::tr("The time gate")},
                      {"suspend_cycle", Tr::tr("Stopping and continuing tasks")},
                      {"none", Tr::tr("Nothing; load no gate")}}),
        option_field(option("sandbox"), Tr::tr("Sandbox"))};
    add_other_options(fields, OptionScope::project);
    return rule_list(Tr::tr("Projects on a card"),
                     Tr::tr("These outrank a project's application settings."), "project", fields);
}

Tab sharing_tab(const Inventory& inventory, const Tab& desktop) {
    Section between_projects{
        .title = Tr::tr("Between projects"),
        .fields = {option_field(policy_option("sharing"), Tr::tr("Projects"),
                                {{"auto", Tr::tr("Take turns, unless one has a percentage")},
                                 {"turns", Tr::tr("Take turns")},
                                 {"split", Tr::tr("Run at once, each in its slice")},
                                 {"mixed", Tr::tr("Mix, as in stock BOINC")}}),
                   tasks_per_gpu(policy_option("gpu_usage")),
                   option_field(policy_option("lend"), Tr::tr("Idle time"),
                                {{"0", Tr::tr("Goes only to projects without a share")},
                                 {"1", Tr::tr("Is also lent to those with one")}}),
                   option_field(policy_option("enforce_with"), Tr::tr("Enforce with"),
                                {{"auto", Tr::tr("The best that the card has")},
                                 {"time_gate", Tr::tr("The time gate")},
                                 {"sub_device", Tr::tr("OpenCL sub-devices")},
                                 {"cu_mask", Tr::tr("ROCm's mask (experimental)")},
                                 {"green_context", Tr::tr("CUDA green contexts (experimental)")},
                                 {"mps", Tr::tr("NVIDIA MPS (experimental)")},
                                 {"suspend_cycle", Tr::tr("Stopping and continuing tasks")},
                                 {"none", Tr::tr("Nothing; load no gate")}}),
                   option_field(policy_option("hang_seconds"),
                                Tr::tr("Own time limit for a kernel (0 for none)"))}};
    // The slider sets <max_percent>.
    std::vector<std::string> elsewhere{"max_percent"};
    for (const Section& section : desktop.sections) {
        for (const Field& field : section.fields) elsewhere.push_back(field.path);
    }
    add_other_options(between_projects.fields, OptionScope::gpu, elsewhere);
    return {Tr::tr("Sharing"), {between_projects, project_rules(inventory)}, desktop.scopes};
}

Tab stopping_tab() {
    return {Tr::tr("Stop for programs"),
            {rule_list(Tr::tr("Stop GPU tasks while one of these runs"), {},
                       "options/exclusive_gpu_app", {program_field("")}),
             rule_list(Tr::tr("Stop all tasks while one of these runs"), {},
                       "options/exclusive_app", {program_field("")})}};
}

Tab exclusion_tab(const Inventory& inventory) {
    const Field app = app_field("app", inventory, Field::Need::optional);
    Tab tab{Tr::tr("Keep off a GPU"),
            {rule_list(
                Tr::tr("Excluded GPUs"),
                Tr::tr("The project's tasks, or one application's, never run on these."),
                "options/exclude_gpu",
                {project_field(inventory), app, vendor_field(inventory), card_field(inventory)})}};
    if (inventory.is_divvy) {
        tab.sections.push_back(rule_list(
            Tr::tr("Needs double precision"), Tr::tr("These run only on cards that have fp64."),
            "gpu_partition/needs_fp64", {project_field(inventory), app}));
    }
    return tab;
}

Tab client_tab(bool is_divvy) {
    const auto stock = [](std::string_view name, const QString& label,
                          std::optional<double> suggested = std::nullopt) {
        return option_field(option_named(stock_options, OptionScope::stock, name), label,
                            suggested);
    };
    // Stock BOINC writes these as 0 or less when they are not in use.
    const auto from_one = [](Field field) {
        field.amount.least = 1;
        field.need = Field::Need::zero_is_none;
        return field;
    };
    std::vector<Field> fields;
    if (is_divvy) {
        fields = {option_field(policy_option("pin_cpus", OptionScope::partition),
                               Tr::tr("Give each task whole cores of its own")),
                  option_field(policy_option("sandbox", OptionScope::partition),
                               Tr::tr("Run apps in the sandbox, on Linux")),
                  option_field(policy_option("max_cpu_temperature", OptionScope::partition),
                               Tr::tr("CPU temperature at most"), 80)};
        add_other_options(fields, OptionScope::partition, {"opencl_cpu_as_gpu"});
    }
    fields.insert(
        fields.end(),
        {stock("use_all_gpus", Tr::tr("Use every GPU, even beside a better one")),
         stock("report_results_immediately", Tr::tr("Report each task as soon as it is done")),
         stock("fetch_minimal_work", Tr::tr("Fetch only one task for each device")),
         stock("allow_remote_gui_rpc", Tr::tr("Let any computer with the password connect")),
         from_one(stock("ncpus", Tr::tr("Act as if there were this many CPUs"), 4)),
         from_one(stock("start_delay", Tr::tr("Seconds to wait after starting"), 60)),
         stock("max_file_xfers", Tr::tr("Transfers at once")),
         stock("max_file_xfers_per_project", Tr::tr("Transfers at once for one project"))});
    return {Tr::tr("Client"), {{.fields = fields}}};
}

// Divvy's log has no such switches.
Tab log_tab() {
    Section flags{.title = Tr::tr("Also log"), .place = Place{} / "log_flags"};
    for (const char* name : {"cpu_sched",
                             "cpu_sched_debug",
                             "cpu_sched_status",
                             "checkpoint_debug",
                             "coproc_debug",
                             "dcf_debug",
                             "disk_usage_debug",
                             "file_xfer_debug",
                             "gui_rpc_debug",
                             "http_debug",
                             "idle_detection_debug",
                             "mem_usage_debug",
                             "network_status_debug",
                             "notice_debug",
                             "priority_debug",
                             "proxy_debug",
                             "rr_simulation",
                             "sched_op_debug",
                             "slot_debug",
                             "state_debug",
                             "suspend_debug",
                             "task_debug",
                             "time_debug",
                             "trickle_debug",
                             "unparsed_xml",
                             "work_fetch_debug"}) {
        flags.fields.push_back(flag_field(name, name));
    }
    return {Tr::tr("Event log"), {flags}};
}

}  // namespace

std::vector<Tab> config_tabs(const Inventory& inventory, const Draft& draft) {
    if (!inventory.is_divvy)
        return {stopping_tab(), exclusion_tab(inventory), client_tab(false), log_tab()};
    const Tab desktop = desktop_tab(gpu_scopes(inventory, draft));
    return {desktop, stopping_tab(), exclusion_tab(inventory), sharing_tab(inventory, desktop),
            client_tab(true)};
}

}  // namespace divvy::manager
