// Reading the <gpu_partition> element of cc_config.xml.
#pragma once

#include "model/policy.h"
#include "model/problem.h"
#include "wire/xml.h"

namespace divvy {

Policy read_gpu_partition(const XmlElement& element, Problems& problems);

}  // namespace divvy
