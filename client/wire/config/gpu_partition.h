// Reading the <gpu_partition> element of cc_config.xml.
#pragma once

#include "model/base/problem.h"
#include "model/config/policy.h"
#include "wire/xml/xml.h"

namespace divvy {

Policy read_gpu_partition(const XmlElement& element, Problems& problems);

}  // namespace divvy
