// Divvy's GUI RPC <explain>: its call and its reply.
#pragma once

#include <string>

#include "model/plan/explanation.h"
#include "wire/xml/xml.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

// For every task if `task_name` is empty.
void write_explain_call(XmlWriter& out, const std::string& task_name);

void write_explanation(XmlWriter& out, const Explanation& explanation);
Explanation read_explanation(const XmlElement& element);

}  // namespace divvy
