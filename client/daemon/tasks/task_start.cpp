#include "daemon/tasks/task_start.h"

#include "daemon/core/proxy.h"
#include "host/app/slot.h"
#include "plan/limits/launch.h"
#include "wire/app/app_messages.h"
#include "wire/app/init_data.h"
#include "wire/state/slot_gpus.h"

namespace divvy {
namespace {

Environment app_environment(const Project& project, const GpuGrant& grant) {
    Environment environment = grant.gate_environment;
    for (const Path& folder : {Path{"../.."}, Path{"."}, DataDir::project_from_slot(project.url)})
        put_first(environment, path_list.for_libraries, folder.string());
    return environment;
}

}  // namespace

Result<StartedApp> start_app(Context& context, const Project& project, Task& task,
                             const Path& program, const Placement& placement,
                             const GpuGrant& grant) {
    task.progress->current = task.progress->checkpoint;
    task.progress->memory = {};
    const Path slot = context.dir.slot(task.progress->slot);
    const AppVersion version = project.app_config.applied_to(*project.version_of(task));

    Result<AppChannels> channels = AppChannels::create(
        slot, version.api_at_least(6, 0) ? Transport::mapped_file : Transport::system_v);
    if (!channels) return error_of(channels);
    Result<> written = write_init_file(context, project, task, grant, channels->key());
    if (written) written = write_slot_record(context, project, task);
    if (written && placement.assignment) {
        written = write_file(slot / slot_file::gpus,
                             write_slot_gpus(placement.assignment->gpu_ids(), own_process_id()));
    }
    if (!written) return error_of(written);

    const std::optional<Priority> priority =
        app_priority(version, project.is_non_cpu_intensive(version), context.config.options);
    Result<AppProcess> process = AppProcess::start({
        .slot = slot,
        .program = program,
        .arguments = app_arguments(*project.workunit_of(task), version, grant.device_numbers),
        .environment = app_environment(project, grant),
        .shared_memory_key = channels->key(),
        .nice = priority ? std::optional{priority->nice} : std::nullopt,
        .idle_class = priority && priority->idle_class,
        .cpus = placement.cpus,
    });
    if (!process) return error_of(process);
    if (placement.assignment) task.progress->gpu_ids = placement.assignment->gpu_ids();
    return StartedApp{std::move(*channels), std::move(*process)};
}

// The file holds the account key.
Result<> write_init_file(const Context& context, const Project& project, const Task& task,
                         const GpuGrant& grant, int shared_memory_key) {
    const std::string text =
        write_init_data({.host = context.state.host,
                         .project = project,
                         .task = task,
                         .options = context.config.options,
                         .preferences = context.preferences,
                         .proxy = proxy_in_force(context),
                         .gpus = context.gpus,
                         .gpu = grant.gpu,
                         .gpu_usage = grant.usage,
                         .data_dir = context.dir.root().string(),
                         .project_dir = context.dir.project(project.url).string(),
                         .shared_memory_key = shared_memory_key,
                         .shared_memory_name = AppChannels::name_of(shared_memory_key),
                         .client_pid = own_process_id()});
    return replace_file(context.dir.slot(task.progress->slot) / slot_file::init_data, text,
                        Access::owner_only, Durability::cached);
}

Result<> write_slot_record(const Context& context, const Project& project, const Task& task) {
    return replace_file(context.dir.slot(task.progress->slot) / slot_file::record,
                        write_slot_record({project.id_of(task), *task.progress}),
                        Access::anyone_reads, Durability::cached);
}

}  // namespace divvy
