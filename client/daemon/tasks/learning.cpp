#include "daemon/tasks/learning.h"

#include "host/app/slot.h"
#include "plan/gpu/cards.h"
#include "state/gpu/fp64.h"
#include "state/rules/estimates.h"

namespace divvy {
namespace {

Fp64Need need_of(const Project& project, const Task& task) {
    const AppVersionStats* const stats = project.stats_of(*project.version_of(task));
    return stats == nullptr ? Fp64Need::unknown : stats->fp64;
}

void announce(Context& context, Store& store, const Project& project, const Task& task,
              Fp64Need before) {
    const Fp64Need need = need_of(project, task);
    if (need == before) return;
    store.save_version_stats();
    if (need != Fp64Need::proved) return;
    context.log.alert(
        project, fmt::format("The app {} needs double precision, and is kept off GPUs without it",
                             project.version_of(task)->app_name));
}

}  // namespace

bool retry_with_fp64(Context& context, Store& store, Project& project, Task& task, const Gpu& gpu,
                     std::string_view errors) {
    const Fp64Need before = need_of(project, task);
    const bool is_moved =
        note_gpu_failure(project, task, gpu, errors,
                         has_fp64_card_for(project, *project.version_of(task), context.world()));
    announce(context, store, project, task, before);
    if (!is_moved) return false;
    context.log.info(project, fmt::format("Task {} failed on {}, which lacks double precision; it "
                                          "starts again on a GPU that has it",
                                          task.name, gpu.label()));
    // What it has saved on this card cannot be trusted.
    clear_slot(context.dir.slot(task.progress->slot));
    for (const FileRef& ref : task.outputs)
        remove_path(context.dir.project(project.url) / ref.file_name);
    task.progress.reset();
    store.save_or_pause();
    return true;
}

void learn_from_success(Context& context, Store& store, Project& project, const Task& task,
                        const Gpu* gpu) {
    learn_from(project, task, gpu == nullptr ? cpu_resource : gpu->id);
    if (gpu == nullptr) return;
    const Fp64Need before = need_of(project, task);
    note_gpu_success(project, task, *gpu);
    announce(context, store, project, task, before);
}

}  // namespace divvy
