// A GPU in plain words: what it is, and what holds tasks to their shares of it.
#pragma once

#include <QStringList>
#include <vector>

#include "model/plan/gpu_report.h"

namespace divvy::manager {

// "AMD 0"
QString label_of(const GpuReport& gpu);
QString name_of(const GpuReport& gpu);
QString facts_of(const GpuReport& gpu);
// Its readings, each with its target. Empty if it has neither.
QString sensors_of(const GpuReport& gpu);
QString why_unused(const GpuReport& gpu);

struct Remark {
    QString text;
    QString warning;  // a few words, where a mechanism is untested or nothing is enforced

    friend bool operator==(const Remark&, const Remark&) = default;
};

// A mechanism is said to enforce only once it has proved itself in the tasks.
std::vector<Remark> remarks_on(const GpuReport& gpu);

}  // namespace divvy::manager
