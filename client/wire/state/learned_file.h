// divvy_learned.xml: what has been learned of apps, and each project's recent work on each GPU.
#pragma once

#include <string>

#include "model/base/result.h"
#include "model/state/state.h"
#include "wire/state/stored_error.h"

namespace divvy {

inline constexpr const char* learned_file = "divvy_learned.xml";

// Gives it to the projects of `state`. Fails, and changes nothing, on a later format or on damage.
tl::expected<void, StoredError> read_learned(std::string text, State& state);

std::string write_learned(const State& state);

}  // namespace divvy
