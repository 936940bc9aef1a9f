// divvy-probe: all that the client and the doctor ask of GPU drivers.
//
//     list CUDA|OpenCL FIRST       describes the devices from position FIRST on
//     rate PLATFORM INDEX          prints the device's best rate, in operations a second
//     work PLATFORM INDEX ITERATIONS SECONDS [BATCH]
//                                  prints "ready", runs that kernel for that long with a wait after
//                                  each batch of launches, and prints the rate
//
// A rate of 0 means that the kernel did not run.
#include <cstdlib>

#include "gpu/probe.h"
#include "host/process/terminal.h"
#include "model/base/text.h"
#include "wire/app/device_report.h"

namespace divvy {
namespace {

// The first run is not timed, as it spends the credit that the gate saved up during the build.
double work(gate::RateKernel kernel, int iterations, double seconds, int batch) {
    const auto rate_for = [&](double length) {
        const gate::Nanoseconds start = gate::monotonic_now();
        for (int batches = 1; kernel(batch, iterations); ++batches) {
            const double time = static_cast<double>(gate::monotonic_now() - start) / gate::second;
            if (time >= length)
                return gate::flops_per_iteration * iterations * batch * batches / time;
        }
        return 0.0;
    };
    if (!kernel(1, iterations)) return 0;
    show_now("ready\n");
    rate_for(seconds / 4);
    return rate_for(seconds);
}

void run(std::vector<std::string> words) {
    words.resize(6);
    const int number = parse_integer(words[2]).value_or(0);
    if (words[0] == "list") {
        const DeviceReporter report = [](const Device& device) {
            show_now(write_device_record(device));
        };
        return words[1] == cuda_platform ? probe_cuda(number, report)
                                         : probe_opencl(number, report);
    }
    const auto use = [&](gate::RateKernel kernel) {
        if (words[0] == "rate") return best_rate(kernel);
        return work(kernel, parse_integer(words[3]).value_or(1), parse_number(words[4]).value_or(0),
                    parse_integer(words[5]).value_or(8));
    };
    const double rate = words[1] == cuda_platform ? with_cuda_kernel(number, use)
                                                  : with_opencl_kernel(words[1], number, use);
    show_now("rate " + std::to_string(rate) + '\n');
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    divvy::run({argv + 1, argv + argc});
    // Some drivers hang in their exit handlers.
    std::_Exit(0);
}
