// client_state.xml, in stock BOINC's format.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/base/problem.h"
#include "model/base/result.h"
#include "model/config/gpu.h"
#include "model/state/state.h"

namespace divvy {

inline constexpr const char* state_file = "client_state.xml";

// Fails only if the file is not whole. Accounts are in files of their own.
Result<Parsed<State>> read_state(std::string text, const std::string& file);

// The whole records that come before the damage, if they include a project.
std::optional<State> salvage_state(std::string text, const std::string& file);

std::string write_state(const State& state, std::span<const Gpu> gpus);

}  // namespace divvy
