// client_state.xml, in stock BOINC's format.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/base/problem.h"
#include "model/base/result.h"
#include "model/config/gpu.h"
#include "model/state/state.h"
#include "wire/xml/xml.h"

namespace divvy {

inline constexpr const char* state_file = "client_state.xml";

// Fails if the file is not whole, or has a damaged record. Accounts are in files of their own.
Result<Parsed<State>> read_state(std::string text, const std::string& file);
// From the element that holds its records.
Parsed<State> read_state_records(const XmlElement& root);

std::string write_state(const State& state, std::span<const Gpu> gpus);

// The same, once the parser has found each record in it again. One that it would not find is left
// out, and named as a problem. Fails if the rest of the file would not be read.
Result<Parsed<std::string>> write_checked_state(const State& state, std::span<const Gpu> gpus);

}  // namespace divvy
