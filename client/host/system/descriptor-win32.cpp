#include "host/system/descriptor.h"

#include "host/system/win32.h"

namespace divvy {

Descriptor::~Descriptor() {
    if (*this) CloseHandle(handle_of(*this));
}

}  // namespace divvy
