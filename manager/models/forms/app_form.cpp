#include "models/forms/app_form.h"

#include "connection/text.h"

namespace divvy::manager {
namespace {

constexpr const char* gpu_usage_path = "gpu_versions/gpu_usage";
constexpr const char* cpu_usage_path = "gpu_versions/cpu_usage";

QString stock_objection(const Record& app) {
    if (app.contains(gpu_usage_path) == app.contains(cpu_usage_path)) return {};
    return Tr::tr("This client ignores “Tasks per GPU” and “CPUs each” unless both are set.");
}

}  // namespace

std::vector<Tab> app_tabs(const Inventory& inventory, const QString& project_url) {
    constexpr Field::Need or_zero = Field::Need::zero_is_none;
    const auto app = [&](const char* path) {
        return app_field(path, inventory, Field::Need::required, project_url.toStdString());
    };
    const Amount tasks{1, 1e6, 1};
    const Amount per_gpu{.least = 1, .usual = 2, .is_reciprocal = true};
    const Section project{
        .title = Tr::tr("The whole project"),
        .fields = {amount_field("project_max_concurrent", Tr::tr("Tasks that may run at once"),
                                tasks, or_zero),
                   flag_field("report_results_immediately",
                              Tr::tr("Report each task as soon as it is done"))}};
    const Section apps{
        .title = Tr::tr("Applications"),
        .place = Place{} / "app",
        .fields = {app("name"), amount_field(gpu_usage_path, Tr::tr("Tasks per GPU"), per_gpu),
                   amount_field(cpu_usage_path, Tr::tr("CPUs each"), {0.01, 1000, 0.5, {}, 2}),
                   amount_field("max_concurrent", Tr::tr("Tasks at once"), tasks, or_zero),
                   flag_field("fraction_done_exact", Tr::tr("Exact progress")),
                   flag_field("report_results_immediately", Tr::tr("Report at once"))},
        .is_list = true,
        .objection = inventory.is_divvy ? nullptr : stock_objection};
    const Section versions{
        .title = Tr::tr("Single versions of an application"),
        .hint = Tr::tr(
            "These outrank the settings above. A command line applies from a task's next start."),
        .place = Place{} / "app_version",
        .fields = {app("app_name"),
                   plan_class_field(inventory, project_url),
                   amount_field("avg_ncpus", Tr::tr("CPUs each"), {0.01, 1000, 1, {}, 2}),
                   amount_field("ngpus", Tr::tr("GPUs each"), {0.01, 64, 0.5, {}, 2}),
                   {"cmdline", Tr::tr("Command line")}},
        .is_list = true};
    return {{{}, {project, apps, versions}}};
}

}  // namespace divvy::manager
