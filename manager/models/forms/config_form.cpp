#include "models/forms/config_form.h"

#include "connection/text.h"
#include "models/forms/card_switch.h"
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
        // Naming a card would put it to use.
        if (gpu.unused_because.empty())
            scopes.push_back({label_of(gpu) + ": " + name_of(gpu), own_place(draft, gpu)});
    }
    return scopes;
}

Tab desktop_tab(const std::vector<Scope>& scopes) {
    const Section limits{
        .title = Tr::tr("Make way for the desktop"),
        .fields = {
            amount_field("in_use_percent", Tr::tr("While the computer is in use, shrink to"),
                         {0, 100, 25, "%"}),
            amount_field("desktop_fps", Tr::tr("Give way to hold this frame rate"),
                         {0, 1000, 60, Tr::tr(" fps")}),
            amount_field("reserve_compute_units", Tr::tr("Units always kept for the desktop"),
                         {0, most_compute_units, 1})}};
    const Section programs = rule_list(
        Tr::tr("Shrink for programs"),
        Tr::tr("While one of these runs, BOINC gets less of the GPU. No task stops."), "shrink_for",
        {program_field("program"),
         amount_field("percent", Tr::tr("Shrink to"), {0, 100, 25, "%"}, must)});
    return {Tr::tr("Desktop"), {limits, programs}, scopes};
}

Tab sharing_tab(const Inventory& inventory, const std::vector<Scope>& scopes) {
    const Choice unset{"", Tr::tr("Not set")};
    const Section manner{
        .title = Tr::tr("Between projects"),
        .fields = {choice_field("sharing", Tr::tr("Projects"),
                                {unset,
                                 {"auto", Tr::tr("Take turns, unless one has a percentage")},
                                 {"turns", Tr::tr("Take turns")},
                                 {"split", Tr::tr("Run at once, each in its slice")},
                                 {"mixed", Tr::tr("Mix, as in stock BOINC")}}),
                   choice_field("lend", Tr::tr("Idle time"),
                                {unset,
                                 {"0", Tr::tr("Goes only to projects without a share")},
                                 {"1", Tr::tr("Is also lent to those with one")}}),
                   choice_field("enforce_with", Tr::tr("Enforce with"),
                                {unset,
                                 {"auto", Tr::tr("The best that the card has")},
                                 {"time_gate", Tr::tr("The time gate")},
                                 {"sub_device", Tr::tr("OpenCL sub-devices")},
                                 {"cu_mask", Tr::tr("ROCm's mask (experimental)")},
                                 {"green_context", Tr::tr("CUDA green contexts (experimental)")},
                                 {"mps", Tr::tr("NVIDIA MPS (experimental)")},
                                 {"suspend_cycle", Tr::tr("Stopping and continuing tasks")},
                                 {"none", Tr::tr("Nothing; load no gate")}}),
                   amount_field("hang_seconds", Tr::tr("Own time limit for a kernel (0 for none)"),
                                {0, 1e6, 120, Tr::tr(" s")})}};
    const Section projects = rule_list(
        Tr::tr("Projects on a card"), Tr::tr("These outrank a project's application settings."),
        "project",
        {project_field(inventory), amount_field("percent", Tr::tr("Share"), {0, 100, 25, "%"}),
         amount_field("gpu_usage", Tr::tr("Tasks per GPU"),
                      {.least = 1, .usual = 2, .is_reciprocal = true}),
         amount_field("max_tasks", Tr::tr("Tasks at most"), {1, 1000, 1},
                      Field::Need::zero_is_none),
         choice_field("enforce_with", Tr::tr("Mechanism"),
                      {{"", Tr::tr("The card's")},
                       {"time_gate", Tr::tr("The time gate")},
                       {"suspend_cycle", Tr::tr("Stopping and continuing tasks")},
                       {"none", Tr::tr("Nothing; load no gate")}})});
    return {Tr::tr("Sharing"), {manner, projects}, scopes};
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
    const auto count = [](const std::string& path, const QString& label, double usual,
                          double most) {
        return amount_field("options/" + path, label, {1, most, usual}, Field::Need::zero_is_none);
    };
    Section options{
        .fields = {
            flag_field("options/use_all_gpus", Tr::tr("Use every GPU, even beside a better one")),
            flag_field("options/report_results_immediately",
                       Tr::tr("Report each task as soon as it is done")),
            flag_field("options/fetch_minimal_work", Tr::tr("Fetch only one task for each device")),
            flag_field("options/allow_remote_gui_rpc",
                       Tr::tr("Let any computer with the password connect")),
            count("ncpus", Tr::tr("Act as if there were this many CPUs"), 4, 100'000),
            count("start_delay", Tr::tr("Seconds to wait after starting"), 60, 1e6)}};
    options.fields.push_back(
        amount_field("options/max_file_xfers", Tr::tr("Transfers at once"), {1, 1000, 8}));
    options.fields.push_back(amount_field("options/max_file_xfers_per_project",
                                          Tr::tr("Transfers at once for one project"),
                                          {1, 1000, 2}));
    if (is_divvy) {
        options.fields.insert(
            options.fields.begin(),
            flag_field("gpu_partition/pin_cpus", Tr::tr("Give each task whole cores of its own")));
    }
    return {Tr::tr("Client"), {options}};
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
    const std::vector<Scope> scopes = gpu_scopes(inventory, draft);
    return {desktop_tab(scopes), stopping_tab(), exclusion_tab(inventory),
            sharing_tab(inventory, scopes), client_tab(true)};
}

}  // namespace divvy::manager
