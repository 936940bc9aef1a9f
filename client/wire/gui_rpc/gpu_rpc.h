// Divvy's own GUI RPCs about GPUs: their state, their policy and their history.
#pragma once

#include <vector>

#include "model/base/result.h"
#include "model/config/policy_change.h"
#include "model/plan/gpu_report.h"
#include "model/state/gpu_history.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

void write_gpu_reports(XmlWriter& out, const std::vector<GpuReport>& reports);
std::vector<GpuReport> read_gpu_reports(const XmlElement& gpus);

void write_policy_change(XmlWriter& out, const PolicyChange& change,
                         std::string_view call = "set_gpu_policy");
Result<PolicyChange> read_policy_change(const XmlElement& call);

// The reply has a <gpu_history>, with the periods that end after `since`.
void write_history_call(XmlWriter& out, Time since);
void write_gpu_histories(XmlWriter& out, const std::vector<GpuHistory>& histories);
std::vector<GpuHistory> read_gpu_histories(const XmlElement& gpu_history);

}  // namespace divvy
