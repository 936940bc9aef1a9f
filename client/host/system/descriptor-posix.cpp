#include "host/system/descriptor.h"

#include <unistd.h>

namespace divvy {

Descriptor::~Descriptor() {
    if (*this) close(number_);
}

}  // namespace divvy
