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
QString why_unused(const GpuReport& gpu, const std::vector<GpuReport>& all);

struct Reading {
    QString name;
    QString figure;  // a dash if the card does not tell it
    QString note;    // its limit, if it has one
};

// Temperature, power, video memory and fan, always in that order.
std::vector<Reading> readings_of(const GpuReport& gpu);

struct Remark {
    QString text;
    QString warning;  // a few words, where a mechanism is little tested or nothing is enforced

    friend bool operator==(const Remark&, const Remark&) = default;
};

// The first says what enforces the shares. A mechanism is said to enforce only once it has proved
// itself in the tasks.
std::vector<Remark> remarks_on(const GpuReport& gpu);

}  // namespace divvy::manager
