#include "models/gpu_words.h"

#include <algorithm>

#include "connection/text.h"
#include "models/quantities.h"
#include "models/statuses.h"

namespace divvy::manager {
namespace {

Remark on_mechanism(std::string_view name) {
    const QString untested = Tr::tr("Untested on real GPUs");
    const QString tested_once = Tr::tr("Tested only on an H100 under Linux");
    const QString experimental = Tr::tr("Experimental");
    if (name == "sub_device") return {Tr::tr("tasks see only their own compute units"), untested};
    if (name == "time_gate") return {Tr::tr("tasks pause many times a second"), tested_once};
    if (name == "cu_mask")
        return {Tr::tr("ROCm masks all compute units but a task's own"), experimental};
    if (name == "green_context")
        return {Tr::tr("a CUDA green context keeps tasks to their compute units"), experimental};
    if (name == "mps")
        return {Tr::tr("NVIDIA's MPS limits how many compute units a task gets"), experimental};
    return {
        Tr::tr("tasks are stopped for a part of each second, which is coarse and is not measured"),
        tested_once};
}

void add_enforcement(const GpuReport& gpu, std::vector<Remark>& remarks) {
    const auto add = [&](const QString& sentence, std::string_view mechanism) {
        Remark remark = on_mechanism(mechanism);
        remark.text = sentence.arg(remark.text);
        if (std::ranges::count(remarks, remark) == 0) remarks.push_back(remark);
    };
    if (gpu.mechanism == "none")
        return remarks.push_back(
            {Tr::tr("Enforcement is switched off, so shares are neither held nor measured."),
             Tr::tr("Not enforced")});
    QStringList unproved;
    for (const SliceReport& slice : gpu.slices) {
        if (slice.tasks.empty()) continue;
        const Enforcement proved = slice.enforcement();
        if (proved.name() == "none") {
            unproved << qt(slice.tasks.front().project_name);
        } else {
            add(proved.in_space.empty() ? Tr::tr("Shared in time: %1.") : Tr::tr("Divided: %1."),
                proved.name());
        }
        if (proved.time_gate && slice.is_trimmed()) add(Tr::tr("Shared in time: %1."), "time_gate");
    }
    if (!unproved.empty()) {
        remarks.insert(
            remarks.begin(),
            {Tr::tr("No limit has taken hold in the tasks of %1 so far.").arg(unproved.join(", ")),
             Tr::tr("Not enforced")});
    }
    if (remarks.empty()) add(Tr::tr("To hold a limit, %1."), gpu.mechanism);
}

void add_tasks(const SliceReport& slice, std::vector<Remark>& remarks) {
    for (const TaskReport& task : slice.tasks) {
        Remark remark;
        if (task.units != slice.units) {
            remark.text = Tr::tr("%1 moves to its new units at its next checkpoint.")
                              .arg(qt(task.project_name));
        } else if (task.holds_up_screen && task.longest_kernel) {
            remark.text = Tr::tr("%1 works in such long steps that the screen may stutter.")
                              .arg(qt(task.project_name));
        }
        if (!remark.text.isEmpty() && std::ranges::count(remarks, remark) == 0)
            remarks.push_back(remark);
    }
}

}  // namespace

QString label_of(const GpuReport& gpu) {
    return vendor_text(qt(gpu.type)) + ' ' + QString::number(gpu.number);
}

QString name_of(const GpuReport& gpu) {
    return gpu.name.empty() ? label_of(gpu) : qt(gpu.name);
}

QString facts_of(const GpuReport& gpu) {
    QStringList facts{label_of(gpu)};
    if (gpu.is_posing) facts << Tr::tr("a CPU posing as a GPU");
    facts << (!gpu.units       ? Tr::tr("compute units unknown")
              : gpu.units == 1 ? Tr::tr("one compute unit")
                               : Tr::tr("%1 compute units").arg(*gpu.units));
    facts << (gpu.memory ? size_text(static_cast<double>(gpu.memory->count))
                         : Tr::tr("memory unknown"));
    facts << (!gpu.fp64   ? Tr::tr("double precision unknown")
              : *gpu.fp64 ? Tr::tr("double precision (fp64)")
                          : Tr::tr("no double precision (fp64)"));
    if (gpu.drives_display.value_or(false)) facts << Tr::tr("drives a display");
    return facts.join("  ·  ");
}

std::vector<Reading> readings_of(const GpuReport& gpu) {
    const QString unknown = gpu.is_asleep ? Tr::tr("asleep") : QString{"–"};
    const auto reading = [&](const QString& name, const QString& unit, std::optional<double> value,
                             std::optional<double> limit) {
        QString note;
        if (limit)
            note = value || gpu.awaits_sensors || gpu.is_asleep ? Tr::tr("limit %1").arg(*limit)
                                                                : Tr::tr("no sensor");
        return Reading{name, value ? unit.arg(qRound(*value)) : unknown, note};
    };
    const auto bytes = [](Bytes size) { return size_text(static_cast<double>(size.count)); };
    const std::optional<Bytes> used = gpu.sensors.memory_used;
    return {
        reading(Tr::tr("Temperature"), Tr::tr("%1 °C"), gpu.sensors.celsius, gpu.max_temperature),
        reading(Tr::tr("Power"), Tr::tr("%1 W"), gpu.sensors.watts, gpu.max_watts),
        {Tr::tr("Video memory"), used ? bytes(*used) : unknown},
        reading(Tr::tr("Fan"), Tr::tr("%1%"), gpu.sensors.fan_percent, gpu.max_fan_percent)};
}

QString why_unused(const GpuReport& gpu, const std::vector<GpuReport>& all) {
    const auto better = std::ranges::find(all, gpu.outclassed_by, &GpuReport::id);
    if (gpu.outclassed_by.empty() || better == all.end())
        return Tr::tr("This card is switched off.");
    return Tr::
        tr("This card is left out, as it is less capable than the %1. You can use it all the same.")
            .arg(name_of(*better));
}

std::vector<Remark> remarks_on(const GpuReport& gpu) {
    std::vector<Remark> remarks;
    add_enforcement(gpu, remarks);
    if (gpu.sharing == "mixed") {
        remarks.push_back({Tr::tr("Applications mix, so no project is held to a percentage.")});
    } else if (gpu.sharing == "turns" && !gpu.percents.empty()) {
        remarks.push_back(
            {Tr::tr("Projects take turns. Their percentages weigh the turns, and are no limits.")});
    } else if (gpu.lends && gpu.sharing == "split") {
        remarks.push_back({Tr::tr("A project may borrow the time that others leave idle.")});
    }
    if (gpu.reserve_has_lapsed) {
        remarks.push_back({Tr::tr("The computer is idle, so no time is kept for the desktop.")});
    } else if (gpu.reserve_may_lapse) {
        remarks.push_back(
            {Tr::tr("Time is kept for the desktop until the computer is known to be idle.")});
    }
    for (const auto& [hours, settings, until] : gpu.overrides) {
        const QString when =
            hours.empty() && until ? Tr::tr("until %1").arg(date_text(*until)) : qt(hours);
        remarks.push_back({Tr::tr("Other settings hold %1: %2.").arg(when, qt(settings))});
    }
    if (gpu.yields && !gpu.sees_others)
        remarks.push_back(
            {Tr::tr("Divvy does not see other programs on this card just now, so it cannot give "
                    "way to them.")});
    for (const SliceReport& slice : gpu.slices) add_tasks(slice, remarks);
    if (!gpu.probe_failure.empty())
        remarks.push_back(
            {Tr::tr("The driver did not answer in full: %1").arg(qt(gpu.probe_failure))});
    return remarks;
}

}  // namespace divvy::manager
