// Checks, overviews and histories as JSON. The field names are a promise; docs/divvycmd.md lists
// them.
#pragma once

#include "datadir/check.h"
#include "view/history_text.h"
#include "view/overview.h"

namespace divvy {

std::string checks_as_json(const std::vector<FileCheck>& checks);
std::string overview_as_json(const Overview& overview);
std::string histories_as_json(const std::vector<GpuHistory>& histories, const HistorySpan& span);

}  // namespace divvy
