// Projects as stock BOINC's GUI RPCs show them.
#pragma once

#include <functional>
#include <string>

#include "model/state/state.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

struct ProjectActivity {
    std::string folder;
    Bytes disk_allowed;
    bool is_in_contact = false;
    Time now;
};

using ProjectActivityOf = std::function<ProjectActivity(const Project&)>;

void write_project_status(XmlWriter& out, const State& state, const Project& project,
                          const ProjectActivity& activity);
void write_projects(XmlWriter& out, const State& state, const ProjectActivityOf& activity);

}  // namespace divvy
