// Writing a change of policy into cc_config.xml, keeping the file's comments and layout.
#pragma once

#include <string>
#include <string_view>

#include "model/gpu.h"
#include "model/policy.h"
#include "model/result.h"

namespace divvy {

// The file's new text, in UTF-8. `change` names projects by URL. With a null `gpu` it is meant for
// every GPU, so it also reaches the <device> blocks that would override it.
Result<std::string> edit_policy(std::string_view cc_config, const PolicyChange& change,
                                const Gpu* gpu);

// `wanted`, with the <gpu_partition> of the file that it replaces unless it has one. Stock managers
// leave out what they do not know.
Result<std::string> with_policy_of(std::string_view old_file, std::string_view wanted);

}  // namespace divvy
