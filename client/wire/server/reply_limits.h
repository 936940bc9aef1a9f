// What a server's reply may hold. It is checked before any of the reply enters the state.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/result.h"
#include "model/plan/contact.h"
#include "wire/xml/xml.h"

namespace divvy {

// Of XML that is kept without being understood. BOINC's servers have fields of 64 KiB for these.
inline constexpr std::size_t longest_block = 256 << 10;

// It becomes a part of several files' names.
inline constexpr std::size_t longest_project_url = 200;

// Fails if the reply has more records of one kind than the limit.
Result<> check_record_counts(const XmlElement& root);

// Whether it could be a key or a signature, and fits stock BOINC's buffers for those.
bool is_usable_signature(std::string_view text);

// Brings delays within their range, and takes out the parts that cannot be stored or passed on.
// Gives a sentence for each such part.
std::vector<std::string> keep_within_limits(SchedulerReply& reply);

}  // namespace divvy
