#include "host/descriptor.h"

#include "host/win32.h"

namespace divvy {

Descriptor::~Descriptor() {
    if (*this) CloseHandle(handle_of(*this));
}

}  // namespace divvy
