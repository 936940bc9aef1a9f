// divvy-probe [FIRST]: describes the OpenCL devices, from position FIRST on, on standard output.
#include <cstdio>
#include <cstdlib>

#include "gpu/opencl_probe.h"
#include "model/text.h"
#include "wire/device_report.h"

int main(int argc, char** argv) {
    using namespace divvy;
    probe_opencl(argc > 1 ? parse_integer(argv[1]).value_or(0) : 0, [](const OpenClDevice& device) {
        std::fputs(write_device_record(device).c_str(), stdout);
        std::fflush(stdout);
    });
    // Some drivers hang in their exit handlers.
    std::_Exit(0);
}
