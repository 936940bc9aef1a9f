// Finds out whether the process's OpenCL work really keeps to its units.
#include "gate/environment.h"
#include "gate/opencl/layer.h"
#include "gate/opencl/loader.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

// OpenCL cannot say which unit a kernel ran on, so a mask shows only in the rate. That must be
// nearer to the slice's than to the whole device's, and a slice that is nearly whole cannot be
// told.
bool mask_holds(Pacer& pacer) {
    const double part = static_cast<double>(number_from_environment(variable::unit_count)) /
                        number_from_environment(variable::device_units);
    const double whole_rate = 1e9 * number_from_environment(variable::whole_rate);
    if (part > 0.9 || whole_rate <= 0) return false;

    // The kernel has the device to itself, so no neighbour makes it seem confined.
    const auto measure = [&](RateKernel kernel) {
        double best = 0;
        pacer.run_alone([&] {
            const InDriver inside;
            best = best_rate(kernel);
        });
        return best;
    };
    const double rate =
        with_rate_kernel(next(), layer().assignment.whole, Precision::single, measure);
    return rate > 0 && rate < whole_rate * (1 + part) / 2;
}

}  // namespace

void prove_confinement(Pacer& pacer, cl_device_id device) {
    static constinit std::atomic<bool> was_tried = false;
    if (was_tried || was_tried.exchange(true) || std::getenv(variable::mechanism) == nullptr)
        return;
    const Assignment& assignment = layer().assignment;
    if (is_confined_by("cu_mask")) return pacer.set_confined(mask_holds(pacer));
    pacer.set_confined(assignment.slice != assignment.whole && device != assignment.whole);
}

}  // namespace divvy::gate
