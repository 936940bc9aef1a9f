// Divvy's own GUI RPCs: <get_gpus> and <set_gpu_policy>.
#pragma once

#include <vector>

#include "model/gpu_report.h"
#include "model/policy.h"
#include "model/result.h"
#include "wire/xml.h"
#include "wire/xml_writer.h"

namespace divvy {

void write_gpu_reports(XmlWriter& out, const std::vector<GpuReport>& reports);
std::vector<GpuReport> read_gpu_reports(const XmlElement& gpus);

void write_policy_change(XmlWriter& out, const PolicyChange& change);
Result<PolicyChange> read_policy_change(const XmlElement& call);

}  // namespace divvy
