// divvy_retries.xml: the GPU tasks that are being tried again, and the app versions that need a
// weaker mechanism.
#pragma once

#include <string>

#include "model/base/result.h"
#include "model/state/retries.h"
#include "wire/state/stored_error.h"

namespace divvy {

inline constexpr const char* retry_file = "divvy_retries.xml";

// Fails on a later format, or on damage.
tl::expected<Retries, StoredError> read_retries(std::string text);
std::string write_retries(const Retries& retries);

}  // namespace divvy
