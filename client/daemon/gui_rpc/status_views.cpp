#include "daemon/gui_rpc/status_views.h"

#include "plan/explain.h"
#include "plan/limits/capacity.h"
#include "plan/limits/suspend_reasons.h"
#include "state/lifecycle.h"
#include "view/gpu_text.h"
#include "wire/gui_rpc/status_rpc.h"
#include "wire/records/host_info.h"

namespace divvy {
namespace {

// The stock manager takes a task for a GPU task only if this text has "GPU" in it.
std::string resources_of(const AppVersion& version, const Usage& usage, const RunningTask* running,
                         std::span<const Gpu> gpus) {
    const std::string cpus = fmt::format("{:.3g} {}", usage.cpus, usage.cpus == 1 ? "CPU" : "CPUs");
    if (!version.gpu) return usage.cpus == 1 ? "" : cpus;
    const std::string& type = version.gpu->type;
    const auto text = [&](Share count) {
        return fmt::format("{} + {:.3g} {} {}", cpus, count.fraction(),
                           type == amd_type     ? "AMD/ATI"
                           : type == intel_type ? "Intel"
                                                : type.c_str(),
                           count == Share::whole() ? "GPU" : "GPUs");
    };
    if (running == nullptr || !running->gpu()) return text(usage.gpus);
    const GpuAssignment& assignment = *running->run().placement.assignment;
    std::string place = fmt::format("device {}", running->gpu()->number);
    for (const std::string& id : assignment.other_gpu_ids) {
        if (const Gpu* other = gpu_with_id(gpus, id))
            place += fmt::format(", device {}", other->number);
    }
    if (assignment.other_gpu_ids.empty()) place += ", " + units_phrase(assignment.lane.units);
    return fmt::format("{} ({})", text(assignment.usage_in_all()), place);
}

template <class... Kinds>
bool is_any_of(const Wait& reason) {
    return (std::holds_alternative<Kinds>(reason) || ...);
}

// A manager has words of its own for these.
bool is_plain_to_see(const Wait& reason) {
    using namespace wait;
    return is_any_of<Downloading, TaskSuspended, ProjectSuspended, ComputingSuspended,
                     GpusSuspended, OnBatteries, InUse, OutsideHours>(reason);
}

// The plan's reasons, for as long as one reply takes to write.
class Reasons {
public:
    explicit Reasons(Daemon& daemon)
        : daemon_{daemon},
          decisions_{daemon.decisions()},
          explainer_{daemon.world(), decisions_},
          activity_{.host_platform = daemon.state().host.platform} {}

    const Explainer& explainer() const { return explainer_; }

    const TaskActivity& operator()(const Project& project, const Task& task) {
        const RunningTask* const running =
            task.progress() != nullptr ? daemon_.runner().find(project.id_of(task)) : nullptr;
        const AppVersion* const version = project.version_of(task);
        describe_process(project, task, running);
        activity_.remaining = time_left(project, task, decisions_.ahead, daemon_.state());
        // A long queue is mostly the same again.
        if (running != nullptr || version == nullptr || version != last_idle_version_) {
            activity_.resources =
                version == nullptr ? ""
                                   : resources_of(*version, project.app_config.usage_of(*version),
                                                  running, daemon_.inputs().gpus);
        }
        last_idle_version_ = running == nullptr ? version : nullptr;
        const std::optional<Wait> reason = explainer_.wait_of(project, task);
        activity_.waits_because = reason && !is_plain_to_see(*reason) ? describe(*reason) : "";
        activity_.lacks_memory = reason && std::holds_alternative<wait::NoMemoryFree>(*reason);
        activity_.lacks_gpu = reason && std::holds_alternative<wait::NoGpu>(*reason);
        activity_.lacks_network = reason && std::holds_alternative<wait::NoNetwork>(*reason);
        return activity_;
    }

private:
    void describe_process(const Project& project, const Task& task, const RunningTask* running) {
        activity_.process.reset();
        if (running == nullptr) return;
        const DataDir& dir = daemon_.dir();
        activity_.process = {running->run().phase, running->pid(),
                             running->run().placement.pressure != Pressure::none};
        activity_.process->views = running->views();
        for (const FileRef& ref : project.version_of(task)->files) {
            if (ref.open_name != "graphics_app") continue;
            activity_.process->graphics_program =
                (dir.project(project.url) / ref.file_name).string();
            activity_.process->slot = dir.slot(task.progress()->slot).string();
        }
    }

    Daemon& daemon_;
    const Decisions& decisions_;
    Explainer explainer_;
    TaskActivity activity_;
    const AppVersion* last_idle_version_ = nullptr;
};

ProjectActivityOf project_activity_in(Daemon& daemon) {
    return [&daemon](const Project& project) {
        return ProjectActivity{
            daemon.dir().project(project.url).string(),
            disk_for_project(project.disk_used, daemon.state(), daemon.inputs().preferences),
            daemon.schedulers().is_busy_with(project), wall_clock()};
    };
}

Host host_shown(const Daemon& daemon) {
    Options options = daemon.inputs().config.options;
    options.suppress_net_info = false;
    Host host = host_for_servers(daemon.state().host, options);
    host.unknown = daemon.state().host.unknown;
    if (options.ncpus > 0) host.cpus = options.ncpus;
    return host;
}

std::vector<Gpu> gpus_found(const Daemon& daemon) {
    std::vector<Gpu> gpus = daemon.inputs().gpus;
    std::erase_if(gpus,
                  [](const Gpu& gpu) { return gpu.is_declared() && known_gpu_type(gpu.type); });
    return gpus;
}

}  // namespace

void show_host(Daemon& daemon, XmlWriter& out) {
    write_host_info(out, host_shown(daemon), gpus_found(daemon));
}

void show_status(Daemon& daemon, XmlWriter& out) {
    const World world = daemon.world();
    write_cc_status(out, world.state, world.config.options, suspend_reasons_in(world), world.now);
}

void show_projects(Daemon& daemon, XmlWriter& out) {
    out.open("projects");
    write_projects(out, daemon.state(), project_activity_in(daemon));
    out.close();
}

void show_tasks(Daemon& daemon, XmlWriter& out, bool active_only) {
    Reasons reasons{daemon};
    out.open("results");
    write_results(out, daemon.state(), active_only ? TaskChoice::begun : TaskChoice::all,
                  std::ref(reasons));
    out.close();
}

void show_transfers(Daemon& daemon, XmlWriter& out) {
    out.open("file_transfers");
    for (const Project& project : daemon.state().projects) {
        for (const auto& [name, direction] : wanted_transfers(project)) {
            const File& file = *project.file(name);
            write_transfer(out, project, file,
                           daemon.transfers().progress_of(project, file, direction), wall_clock());
        }
    }
    out.close();
}

void show_messages(const Log& log, XmlWriter& out, int seen) {
    out.open("msgs");
    for (const Message& message : log.messages()) {
        if (message.number > seen) write_message(out, message);
    }
    out.close();
}

void show_whole_state(Daemon& daemon, XmlWriter& out) {
    Reasons reasons{daemon};
    write_whole_state(out,
                      {daemon.state(), host_shown(daemon), daemon.inputs().preferences,
                       gpus_found(daemon), wall_clock()},
                      project_activity_in(daemon), std::ref(reasons));
}

void show_simple_view(Daemon& daemon, XmlWriter& out) {
    Reasons reasons{daemon};
    out.open("simple_gui_info");
    write_projects(out, daemon.state(), project_activity_in(daemon));
    write_results(out, daemon.state(), TaskChoice::begun, std::ref(reasons));
    out.close();
}

void show_screensaver_view(Daemon& daemon, XmlWriter& out) {
    Reasons reasons{daemon};
    out.open("handle_get_screensaver_tasks");
    out.field("suspend_reason", suspend_reason(computing_suspend_reason(daemon.world())));
    write_results(out, daemon.state(), TaskChoice::running, std::ref(reasons));
    out.close();
}

Explanation explanation_of(Daemon& daemon, const std::string& name, bool names_programs) {
    return Reasons{daemon}.explainer().explanation(name, names_programs);
}

}  // namespace divvy
