// Confines a CUDA app to some SMs by a green context or by MPS, and measures whether that held.
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "gate/cuda/hook.h"
#include "gate/environment.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate::cuda {
namespace {

struct Contexts {
    Mutex mutex;
    std::atomic<Handle> primary = nullptr;
    std::atomic<Handle> green = nullptr;
    std::atomic<Handle> last_proved = nullptr;
    std::atomic<bool> has_left_green = false;
    bool has_escaped = false;
    std::array<Handle, 16> proved{};
};

Contexts& contexts() {
    static constinit Contexts only;
    return only;
}

// The device is split into granules, so that tasks with different units get different SMs. A device
// may give fewer granules than it has SMs for.
Handle make_green_context(int device) {
    constexpr int sm_resource = 1;
    constexpr unsigned with_default_stream = 1;
    const int granule = std::max(1, number_from_environment(variable::granule));
    const int count = number_from_environment(variable::unit_count);
    const int after = number_from_environment(variable::device_units) -
                      number_from_environment(variable::first_unit) - count;
    const auto wanted = static_cast<unsigned>(count / granule);
    const auto skipped = static_cast<unsigned>(after / granule);

    Resource whole{};
    std::array<Resource, 128> granules{};
    unsigned made = granules.size();
    Handle description = nullptr;
    Handle green = nullptr;
    Handle context = nullptr;
    const bool worked =
        driver().device_resource(device, &whole, sm_resource) == success &&
        driver().split_resource(granules.data(), &made, &whole, nullptr, 0U,
                                static_cast<unsigned>(granule)) == success &&
        skipped + wanted <= made &&
        driver().describe_resources(&description, &granules[skipped], wanted) == success &&
        driver().create_green(&green, description, device, with_default_stream) == success &&
        driver().context_of_green(&context, green) == success;
    return worked ? context : nullptr;
}

// Handing the green context out as the primary one succeeds and confines nothing. It has to be made
// current.
void enter_green_context() {
    const std::scoped_lock lock{contexts().mutex};
    const int device = number_from_environment(variable::cuda_device);
    Handle primary = nullptr;
    if (contexts().primary != nullptr || driver().retain_primary(&primary, device) != success)
        return;
    contexts().primary = primary;
    contexts().green = make_green_context(device);
    if (contexts().green != nullptr) driver().set_current(contexts().green.load());
}

// Only a process that uses CUDA learns of the daemon: an OpenCL app that can reach it cannot create
// a context.
void lead_to_mps() {
    const char* const folder = std::getenv(variable::mps_folder);
    if (folder == nullptr) return;
    // MPS rounds down to whole SMs, so half an SM is added.
    std::array<char, 32> percentage{};
    const double part = (number_from_environment(variable::unit_count) + 0.5) /
                        number_from_environment(variable::device_units);
    const auto hundredths = static_cast<int>(10'000 * part);
    std::snprintf(percentage.data(), percentage.size(), "%d.%02d", hundredths / 100,
                  hundredths % 100);
    set_variable("CUDA_MPS_PIPE_DIRECTORY", folder);
    set_variable("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", percentage.data());
}

bool keeps_to_its_units(Pacer& pacer) {
    if (!is_confined_by("green_context") && !is_confined_by("mps")) return false;
    int used = 0;
    pacer.run_alone([&] {
        const InDriver inside;
        used = count_multiprocessors_in_use(driver());
    });
    return used > 0 && used <= number_from_environment(variable::unit_count);
}

}  // namespace

Status initialise(Call init) {
    if (is_confined_by("mps")) lead_to_mps();
    const Status status = init();
    if (status != success) return status;
    Pacer::report_in();
    if (is_confined_by("green_context")) enter_green_context();
    return status;
}

Handle confined(Handle context) {
    Handle green = contexts().green;
    const bool is_confined = green != nullptr && !contexts().has_left_green;
    return is_confined && context == contexts().primary ? green : context;
}

// The two contexts share their memory and modules, but not the order of their work.
void leave_green_context_for(Handle stream) {
    Handle current = nullptr;
    if (stream != per_thread_stream() || contexts().green == nullptr) return;
    if (driver().get_current(&current) != success || current != contexts().green) return;
    contexts().has_left_green = true;
    driver().wait_for_stream(nullptr);
    driver().set_current(contexts().primary.load());
}

// Once one context has escaped, the process counts as unconfined for good.
void prove_confinement(Pacer& pacer, Handle context) {
    Contexts& all = contexts();
    if (context == all.last_proved) return;
    const std::scoped_lock lock{all.mutex};
    if (std::ranges::count(all.proved, context) == 0) {
        int device = -1;
        driver().current_device(&device);
        if (device != number_from_environment(variable::cuda_device))
            pacer.seat().escaped_device = true;
        if (std::getenv(variable::mechanism) != nullptr) {
            all.has_escaped = all.has_escaped || !keeps_to_its_units(pacer);
            pacer.set_confined(!all.has_escaped);
        }
        std::shift_right(all.proved.begin(), all.proved.end(), 1);
        all.proved[0] = context;
    }
    all.last_proved = context;
}

void forget_proofs() {
    const std::scoped_lock lock{contexts().mutex};
    contexts().proved = {};
    contexts().last_proved = nullptr;
}

}  // namespace divvy::gate::cuda
