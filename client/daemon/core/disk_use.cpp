#include "daemon/core/disk_use.h"

#include "host/computer/host_facts.h"

namespace divvy {

void measure_disk(State& state, const DataDir& dir) {
    refresh_host(state.host, dir.root());
    state.disk_used = {};
    for (Project& project : state.projects) {
        project.disk_used = size_of_folder(dir.project(project.url));
        for (const Task& task : project.tasks) {
            if (task.progress())
                project.disk_used += size_of_folder(dir.slot(task.progress()->slot));
        }
        state.disk_used += project.disk_used;
    }
}

}  // namespace divvy
