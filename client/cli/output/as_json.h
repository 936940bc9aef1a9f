// What each command prints with --json. Scripts rely on the field names, which docs/divvycmd.md
// lists, so they must not change.
#pragma once

#include "datadir/check.h"
#include "model/plan/simulation_report.h"
#include "view/history_text.h"
#include "view/overview.h"

namespace divvy {

std::string gpus_as_json(const std::vector<GpuReport>& gpus);

std::string explanation_as_json(const Explanation& explanation);

std::string simulation_as_json(const SimulationReport& report, bool with_trace);

std::string checks_as_json(const std::vector<FileCheck>& checks);
std::string overview_as_json(const Overview& overview);
std::string histories_as_json(const std::vector<GpuHistory>& histories, const HistorySpan& span);

}  // namespace divvy
