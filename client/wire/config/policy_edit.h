// Writing a change of policy into cc_config.xml, keeping the file's comments and layout.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/base/result.h"
#include "model/config/gpu.h"
#include "model/config/policy_change.h"
#include "wire/xml/xml.h"

namespace divvy {

// The file's new text, in UTF-8. `change` names projects by URL. With a null `gpu` it is meant for
// every GPU, so it also reaches the <device> blocks that would override it. A percentage that
// `gpu` loses stays with the others of `all_gpus`, even if they had it from the same element.
Result<std::string> edit_policy(std::string_view cc_config, const PolicyChange& change,
                                const Gpu* gpu, std::span<const Gpu> all_gpus = {});

// The last <device> that applies to `gpu`, provided that it applies to no other.
XmlElement own_block(const XmlElement& partition, const Gpu& gpu);

// `wanted`, with the <gpu_partition> of the file that it replaces unless it has one. Stock managers
// leave out what they do not know.
Result<std::string> with_policy_of(std::string_view old_file, std::string_view wanted);

}  // namespace divvy
