#include "helpers/gpu_use_service.h"

namespace divvy {

// Windows' counters have every user's processes.
void pass_on_services_samples() {}

}  // namespace divvy
