#include "cli/output/as_json.h"
#include "cli/output/json.h"
#include "view/gpu_text.h"

namespace divvy {
namespace {

Json unit_list(UnitRange units) {
    Json list = Json::array();
    for (int unit = units.first; unit < units.end(); ++unit) list.push_back(unit);
    return list;
}

Json assigned_task_json(const TaskReport& task) {
    return {{"name", task.name},
            {"project_url", task.project_url},
            {"project_name", task.project_name},
            {"app", task.app},
            {"pid", task.pid},
            {"units", unit_list(task.units)},
            {"fraction_done", task.fraction_done},
            {"leaving", task.leaving},
            {"enforcement", task.enforcement.name()},
            {"without_gate", task.lacks_gate},
            {"longest_kernel_seconds",
             task.longest_kernel ? Json(task.longest_kernel->count()) : Json(nullptr)},
            {"holds_up_screen", task.holds_up_screen}};
}

Json slice_json(const SliceReport& slice) {
    return {{"project_url", or_null(slice.project_url)},
            {"project_name", or_null(slice.project_name)},
            {"units", unit_list(slice.units)},
            {"time_percent", slice.time.percent()},
            {"asked_percent", slice.asked.percent()},
            {"planned_percent", slice.planned.percent()},
            {"measured_percent", slice.measured ? Json(slice.measured->percent()) : Json(nullptr)},
            {"enforcement", slice.enforcement().name()},
            {"tasks", list_of(slice.tasks, assigned_task_json)}};
}

Json override_json(const OverrideReport& record) {
    return {
        {"hours", or_null(record.hours)},
        {"settings", record.settings},
        {"until", record.until ? Json(record.until->time_since_epoch().count()) : Json(nullptr)}};
}

Json senses_json(const GpuReport& gpu) {
    Json json = readings_json(gpu.sensors);
    json.update({{"asleep", gpu.is_asleep},
                 {"max_temperature", or_null(gpu.max_temperature)},
                 {"max_watts", or_null(gpu.max_watts)},
                 {"max_fan_percent", or_null(gpu.max_fan_percent)},
                 {"yield_to_others", gpu.yields},
                 {"sees_others", gpu.sees_others},
                 {"other_program", or_null(gpu.shrunk_for)},
                 {"short_of_memory", gpu.is_short_of_memory},
                 {"overrides", list_of(gpu.overrides, override_json)},
                 {"usual_percent", gpu.usual_share.percent()}});
    return json;
}

}  // namespace

Json readings_json(const SensorReadings& readings) {
    return {{"temperature_celsius", or_null(readings.celsius)},
            {"power_watts", or_null(readings.watts)},
            {"fan_percent", or_null(readings.fan_percent)},
            {"memory_used_bytes",
             readings.memory_used ? Json(readings.memory_used->count) : Json(nullptr)}};
}

Json gpu_json(const GpuReport& gpu) {
    Json holders = Json::array();
    for (int unit = 0; unit < gpu.units.value_or(0); ++unit)
        holders.push_back(holders_of(gpu, unit));
    Json json = {{"id", gpu.id},
                 {"type", gpu.type},
                 {"device_num", gpu.number},
                 {"name", or_null(gpu.name)},
                 {"cpu_posing_as_gpu", gpu.is_posing},
                 {"compute_units", or_null(gpu.units)},
                 {"memory_bytes", gpu.memory ? Json(gpu.memory->count) : Json(nullptr)},
                 {"fp64", or_null(gpu.fp64)},
                 {"sub_devices", or_null(gpu.splits)},
                 {"opencl", gpu.has_opencl},
                 {"cuda", gpu.has_cuda},
                 {"fp32_flops", or_null(gpu.single_flops)},
                 {"fp64_flops", or_null(gpu.double_flops)},
                 {"drives_display", or_null(gpu.drives_display)},
                 {"probe_failure", or_null(gpu.probe_failure)},
                 {"used", gpu.unused_because.empty()},
                 {"unused_because", or_null(gpu.unused_because)},
                 {"max_percent", gpu.max_percent.percent()},
                 {"reserve_compute_units", gpu.reserve_units},
                 {"reserve_is_default", gpu.reserve_is_default},
                 {"reserve_may_lapse", gpu.reserve_may_lapse},
                 {"reserve_has_lapsed", gpu.reserve_has_lapsed},
                 {"sharing", gpu.sharing},
                 {"boinc_percent", gpu.boinc_share.percent()},
                 {"boinc_units", unit_list(gpu.boinc_units)},
                 {"shrunk_because", or_null(gpu.shrunk_because)},
                 {"renderer", gpu.has_renderer},
                 {"unit_holders", holders},
                 {"slices", list_of(gpu.slices, slice_json)}};
    json.update(senses_json(gpu));
    return json;
}

std::string gpus_as_json(const std::vector<GpuReport>& gpus) {
    return text_of({{"gpus", list_of(gpus, gpu_json)}});
}

}  // namespace divvy
