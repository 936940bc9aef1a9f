#include "daemon/core/disk_use.h"

#include "host/computer/host_facts.h"

namespace divvy {

void measure_disk(Context& context) {
    refresh_host(context.state.host, context.dir.root());
    context.state.disk_used = {};
    for (Project& project : context.state.projects) {
        project.disk_used = size_of_folder(context.dir.project(project.url));
        for (const Task& task : project.tasks) {
            if (task.progress)
                project.disk_used += size_of_folder(context.dir.slot(task.progress->slot));
        }
        context.state.disk_used += project.disk_used;
    }
}

}  // namespace divvy
