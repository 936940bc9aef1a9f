// NVIDIA's management library. Only the card at the PCI address in TEST_DISPLAY drives a display.
#include <cstdio>

#include "simulated_gpu.h"

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's
extern "C" {

int nvmlInit_v2() {
    return 0;
}

int nvmlSystemGetDriverVersion(char* text, unsigned room) {
    return std::snprintf(text, room, "580.178.04") > 0 ? 0 : 1;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, std::string** card) {
    *card = new std::string{address};
    return 0;
}

int nvmlDeviceGetDisplayActive(const std::string* card, int* is_active) {
    *is_active = *card == simulated::setting("TEST_DISPLAY") ? 1 : 0;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
