#include "host/process/strays.h"

#include "host/system/win32.h"

namespace divvy {

std::string mark_of_slot(const Path& slot) {
    return "DIVVY_SLOT=" + identity_of_folder(slot);
}

// There are none: a job's processes end with its keeper.
void kill_strays(std::span<const Path> /*slots*/) {}

}  // namespace divvy
