// The client's way to the copy of divvy-gpu-use that the packaged service runs as another user.
#pragma once

namespace divvy {

// Copies what comes from the socket that DIVVY_GPU_USE_SOCKET names to the standard output. Returns
// at once if there is none, and otherwise when that ends.
void pass_on_services_samples();

}  // namespace divvy
