#include "models/gpu_words.h"

#include <algorithm>

#include "connection/text.h"
#include "model/plan/senses.h"
#include "models/quantities.h"
#include "models/statuses.h"

namespace divvy::manager {
namespace {

Remark on_mechanism(std::string_view name) {
    const QString untested = Tr::tr("Untested on real GPUs");
    const QString experimental = Tr::tr("Experimental");
    if (name == "sub_device") return {Tr::tr("tasks see only their own compute units"), untested};
    if (name == "time_gate")
        return {Tr::tr("a task's next kernel waits whenever its time is used up"), untested};
    if (name == "cu_mask")
        return {Tr::tr("ROCm masks all compute units but a task's own"), experimental};
    if (name == "green_context")
        return {Tr::tr("a CUDA green context keeps tasks to their compute units"), experimental};
    if (name == "mps")
        return {Tr::tr("NVIDIA's MPS limits how many compute units a task gets"), experimental};
    return {
        Tr::tr("tasks are stopped for a part of each second, which is coarse and is not measured"),
        untested};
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
            add(proved.in_space.empty() ? Tr::tr("Enforced in time: %1.")
                                        : Tr::tr("Enforced in space: %1."),
                proved.name());
        }
        if (proved.time_gate && slice.is_trimmed())
            add(Tr::tr("Enforced in time: %1."), "time_gate");
    }
    if (!unproved.empty()) {
        remarks.push_back({Tr::tr("No limit has proved itself in the tasks of %1 so far.")
                               .arg(unproved.join(", ")),
                           Tr::tr("Not enforced")});
    }
    if (remarks.empty()) add(Tr::tr("No task is running here. When one is, %1."), gpu.mechanism);
}

void add_tasks(const SliceReport& slice, std::vector<Remark>& remarks) {
    for (const TaskReport& task : slice.tasks) {
        Remark remark;
        if (task.units != slice.units) {
            remark.text = Tr::tr("%1 moves to its new units at its next checkpoint.")
                              .arg(qt(task.project_name));
        } else if (task.holds_up_screen && task.longest_kernel) {
            remark.text = Tr::tr("The kernels of %1 are so long that they may hold up the screen.")
                              .arg(qt(task.project_name));
        }
        if (!remark.text.isEmpty() && std::ranges::count(remarks, remark) == 0)
            remarks.push_back(remark);
    }
}

void add_passing_limits(const GpuReport& gpu, std::vector<Remark>& remarks) {
    const QString cause = qt(with_program(gpu.shrunk_because, gpu.shrunk_for));
    if (!gpu.shrunk_because.empty() && gpu.boinc_share.is_zero()) {
        remarks.push_back({Tr::tr("For now BOINC gets none of this card, because %1.").arg(cause)});
    } else if (!gpu.shrunk_because.empty()) {
        // A target moves the share all the time, and finer steps would only flicker.
        const Share rounded =
            Share::from_percent(std::max(1.0, std::round(gpu.boinc_share.percent())));
        remarks.push_back(
            {Tr::tr("For now BOINC gets only %1, because %2.").arg(percent_text(rounded), cause)});
    }
    if (gpu.is_short_of_memory)
        remarks.push_back({Tr::tr("Video memory is short, so only the tasks that fit run.")});
    for (const auto& [hours, settings, until] : gpu.overrides) {
        const QString when =
            hours.empty() && until ? Tr::tr("until %1").arg(date_text(*until)) : qt(hours);
        remarks.push_back({Tr::tr("Other settings hold %1: %2.").arg(when, qt(settings))});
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

QString sensors_of(const GpuReport& gpu) {
    if (gpu.is_asleep) return Tr::tr("Asleep");
    QStringList parts;
    const auto add = [&](std::optional<double> reading, std::optional<double> target,
                         const QString& figure) {
        const auto text_of = [&](double number) { return figure.arg(qRound(number)); };
        if (reading && target) {
            parts << Tr::tr("%1 (at most %2)").arg(text_of(*reading)).arg(*target);
        } else if (reading) {
            parts << text_of(*reading);
        } else if (target && !gpu.awaits_sensors) {
            parts << Tr::tr("no reading for the target (%1)").arg(text_of(*target));
        }
    };
    add(gpu.sensors.celsius, gpu.max_temperature, Tr::tr("%1 °C"));
    add(gpu.sensors.watts, gpu.max_watts, Tr::tr("%1 W"));
    add(gpu.sensors.fan_percent, gpu.max_fan_percent, Tr::tr("fan %1%"));
    if (const std::optional<Bytes> used = gpu.sensors.memory_used)
        parts
            << Tr::tr("%1 of video memory in use").arg(size_text(static_cast<double>(used->count)));
    return parts.join("  ·  ");
}

// The client's reasons name XML options. Here the switch beside the text sets those instead.
QString why_unused(const GpuReport& gpu) {
    const QString reason = qt(gpu.unused_because);
    const QString better = reason.section("less capable than ", 1).section(';', 0, 0);
    if (better.isEmpty()) return Tr::tr("This card is switched off.");
    return Tr::
        tr("This card is left out, as it is less capable than %1 %2. You can use it all the same.")
            .arg(vendor_text(better.section(' ', 0, -2)), better.section(' ', -1));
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
    add_passing_limits(gpu, remarks);
    if (gpu.has_renderer)
        remarks.push_back(
            {Tr::tr("Tasks compute between the frames of a program under divvy-run.")});
    for (const SliceReport& slice : gpu.slices) add_tasks(slice, remarks);
    if (!gpu.probe_failure.empty())
        remarks.push_back(
            {Tr::tr("The driver did not answer in full: %1").arg(qt(gpu.probe_failure))});
    return remarks;
}

}  // namespace divvy::manager
