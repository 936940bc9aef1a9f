#include "host/process/descriptor_limit.h"

namespace divvy {

void raise_descriptor_limit() {}

void restore_descriptor_limit() {}

bool has_spare_descriptors(int /*count*/) {
    return true;
}

}  // namespace divvy
