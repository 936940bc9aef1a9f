#include "host/sandbox/sandbox.h"

namespace divvy {

bool has_sandbox() {
    return false;
}

std::string describe_sandbox() {
    return {};
}

}  // namespace divvy
