// A GPU as a picture: its compute units run across and time runs upward, so an area is a share.
#pragma once

#include <QString>
#include <vector>

#include "model/plan/gpu_report.h"

namespace divvy::manager {

struct Patch {
    enum class Holder { desktop, project, boinc, nobody };

    Holder holder = Holder::nobody;
    UnitRange units;
    Share from;  // in time
    Share to;
    QString name;
    QString project_url;
    bool is_idle = false;

    Share area(int all_units) const { return (to - from) * Share::ratio(units.count, all_units); }
};

// They cover the whole GPU, and no two overlap. A preview has no tasks, and yet is not idle.
std::vector<Patch> patches_of(const GpuReport& gpu, bool is_preview);

// "Einstein: units 2–3, 40% of the time"
QString description_of(const Patch& patch, int all_units);

}  // namespace divvy::manager
