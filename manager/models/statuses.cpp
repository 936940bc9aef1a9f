#include "models/statuses.h"

#include <algorithm>

#include "connection/text.h"
#include "model/base/boinc_codes.h"
#include "model/config/gpu_names.h"
#include "models/quantities.h"

namespace divvy::manager {
namespace {

TaskStatus failure_of(const TaskRow& task) {
    const QString aborted = Tr::tr("Aborted");
    switch (task.exit_status) {
        case code::aborted_by_user: return {aborted, Tr::tr("you aborted it")};
        case code::aborted_by_project: return {aborted, Tr::tr("the project withdrew it")};
        case code::not_started_by_deadline: return {aborted, Tr::tr("its deadline has passed")};
        case code::disk_limit_exceeded: return {aborted, Tr::tr("it used too much disk")};
        case code::time_limit_exceeded: return {aborted, Tr::tr("it ran for too long")};
        case code::memory_limit_exceeded: return {aborted, Tr::tr("it used too much memory")};
        case code::download_failed: return {Tr::tr("Failed"), Tr::tr("a download failed")};
        default: break;
    }
    if (task.state == ResultState::upload_failed)
        return {Tr::tr("Failed"), Tr::tr("an upload failed")};
    return {task.state == ResultState::aborted ? aborted : Tr::tr("Failed"),
            Tr::tr("exit status %1").arg(task.exit_status)};
}

QString why_it_waits(const TaskRow& task, int suspension) {
    if (suspension != 0) return suspension_text(suspension);
    if (!task.waits_because.isEmpty()) return task.waits_because;
    if (task.lacks_gpu) return Tr::tr("its GPU is missing");
    if (task.lacks_memory) return Tr::tr("too little memory is free");
    return task.lacks_network ? Tr::tr("it needs the network") : QString{};
}

}  // namespace

Stage stage_of(const TaskRow& task) {
    switch (task.state) {
        case ResultState::uploading:
        case ResultState::uploaded: return Stage::finished;
        case ResultState::failed:
        case ResultState::aborted:
        case ResultState::upload_failed: return Stage::failed;
        default: break;
    }
    if (task.is_ready_to_report) return Stage::failed;
    if (task.has_ended) return Stage::finished;
    if (task.is_suspended || task.is_project_suspended) return Stage::held;
    if (task.state != ResultState::ready) return Stage::downloading;
    return task.is_running ? Stage::running : Stage::waiting;
}

TaskStatus status_of(const TaskRow& task, const ClientStatus& client) {
    const int network = client.of(Activity::network).suspend_reason;
    // Stock BOINC still calls a task scheduled while everything is suspended.
    const int suspension = client.pause_reason(!task.origin.gpu_type.isEmpty());
    switch (stage_of(task)) {
        case Stage::running:
            if (suspension != 0) return {Tr::tr("Paused"), suspension_text(suspension)};
            return {task.is_urgent ? Tr::tr("Running, urgent") : Tr::tr("Running"), {}};
        case Stage::waiting:
            return {task.has_begun ? Tr::tr("Paused") : Tr::tr("Waiting"),
                    why_it_waits(task, suspension)};
        case Stage::held:
            return {Tr::tr("Suspended"), task.is_suspended ? Tr::tr("you suspended it")
                                                           : Tr::tr("you suspended its project")};
        case Stage::downloading: return {Tr::tr("Downloading"), suspension_text(network)};
        case Stage::finished:
            if (task.has_ended) return {Tr::tr("Ended"), {}};
            if (task.state == ResultState::uploading)
                return {Tr::tr("Uploading"), suspension_text(network)};
            return {Tr::tr("Ready to report"), {}};
        case Stage::failed: return failure_of(task);
    }
    return {};
}

QString status_of(const ProjectRow& project, Time now) {
    QStringList parts;
    if (project.is_suspended) parts << Tr::tr("suspended");
    if (project.has_ended) parts << Tr::tr("has ended");
    if (project.detach_when_done) {
        parts << Tr::tr("to be removed when its tasks are done");
    } else if (project.no_new_work) {
        parts << Tr::tr("no new tasks");
    }
    if (project.is_in_contact) {
        parts << Tr::tr("talking to its server");
    } else if (project.no_contact_before > now) {
        parts << Tr::tr("next contact in %1 at the earliest")
                     .arg(span_text(project.no_contact_before - now));
    } else if (project.has_contact_due) {
        parts << Tr::tr("about to contact its server");
    }
    for (const auto& [resource, until] : project.pauses) {
        if (until <= now) continue;
        parts << Tr::tr("asks for %1 tasks again in %2")
                     .arg(vendor_text(resource), span_text(until - now));
    }
    return parts.join("; ");
}

QString status_of(const TransferRow& transfer, const ClientStatus& client, Time now) {
    if (transfer.is_moving) return transfer.is_upload ? Tr::tr("Uploading") : Tr::tr("Downloading");
    const int suspension = client.of(Activity::network).suspend_reason;
    const Seconds pause = std::max(transfer.next_try - now, transfer.project_pause);
    const QString cause = transfer.status < 0 && pause <= Seconds{0}
                              ? Tr::tr("error %1").arg(transfer.status)
                          : suspension != 0    ? suspension_text(suspension)
                          : pause > Seconds{0} ? Tr::tr("next try in %1").arg(span_text(pause))
                                               : Tr::tr("queued");
    return (transfer.is_upload ? Tr::tr("Upload: %1") : Tr::tr("Download: %1")).arg(cause);
}

QString status_of(const ActivityStatus& activity) {
    if (activity.snoozed_for > Seconds{0})
        return Tr::tr("snoozed for %1").arg(span_text(activity.snoozed_for));
    if (activity.mode == Mode::off) return Tr::tr("off");
    if (activity.suspend_reason != 0) return Tr::tr("paused");
    return activity.mode == Mode::always ? Tr::tr("always") : Tr::tr("auto");
}

QString status_of(const ClientStatus& client) {
    const int reason = client.pause_reason(true);
    if (reason == 0) return Tr::tr("computing is on");
    return (client.pause_reason(false) != 0 ? Tr::tr("paused, because %1")
                                            : Tr::tr("GPUs are paused, because %1"))
        .arg(suspension_text(reason));
}

QString outcome_text(TaskOutcome outcome) {
    if (outcome == TaskOutcome::succeeded) return Tr::tr("Succeeded");
    return outcome == TaskOutcome::aborted ? Tr::tr("Aborted") : Tr::tr("Failed");
}

QString suspension_text(int reason) {
    switch (reason) {
        case 0: return {};
        case suspend_code::on_batteries: return Tr::tr("the computer is on batteries");
        case suspend_code::in_use: return Tr::tr("the computer is in use");
        case suspend_code::by_user: return Tr::tr("you switched it off");
        case suspend_code::time_of_day: return Tr::tr("it is outside the hours that you set");
        case suspend_code::benchmarks: return Tr::tr("the processor's speed is being measured");
        case suspend_code::disk_full: return Tr::tr("the disk is too full");
        case suspend_code::no_recent_input:
            return Tr::tr("nobody has used the computer for a while");
        case suspend_code::start_delay: return Tr::tr("the client has just started");
        case suspend_code::exclusive_program:
            return Tr::tr("a program is running that you chose to stop for");
        case suspend_code::other_load: return Tr::tr("other programs keep the CPUs busy");
        case suspend_code::network_quota: return Tr::tr("the network quota is used up");
        default: return Tr::tr("the client is suspended (reason %1)").arg(reason);
    }
}

QString vendor_text(const QString& type) {
    return qt(for_people(type.toStdString()));
}

}  // namespace divvy::manager
