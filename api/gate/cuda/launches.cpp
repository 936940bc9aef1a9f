// Passes work through the pacer, follows it with events of the gate's own, and sleeps through
// waits.
#include "gate/cuda/hook.h"
#include "gate/interposing.h"
#include "gate/library_names.h"

namespace divvy::gate::cuda {
namespace {

// While any thread captures a graph, a query from a thread in the default mode would spoil it.
class RelaxedCapture {
public:
    RelaxedCapture() { driver().exchange_capture_mode(&mode_); }
    RelaxedCapture(const RelaxedCapture&) = delete;
    ~RelaxedCapture() { driver().exchange_capture_mode(&mode_); }

private:
    int mode_ = 2;
};

// A driver without graphs has no such call. Any other failure is for the app to get from its own.
bool executes(Handle stream) {
    int capturing = 0;
    const Status status = driver().is_capturing(stream, &capturing);
    return capturing == 0 && (status == success || driver().is_capturing.address == nullptr);
}

// The driver's watchdog fired, or the GPU or the MPS server has gone. Faults of the app's own
// making, such as a bad address, are not among these.
bool is_loss(Status status) {
    constexpr std::array losses{46, 214, 702, 806, 807, 999};
    return std::ranges::count(losses, status) > 0;
}

LaunchState poll_event(const Launch& launch) {
    Handle pushed = launch.context;
    const bool has_context = driver().push_current(pushed) == success;
    Status status = success;
    {
        const RelaxedCapture relaxed;
        status = driver().query_event(launch.event);
        if (status != not_ready) driver().destroy_event(launch.event);
    }
    if (has_context) driver().pop_current(&pushed);
    if (status == not_ready) return LaunchState::pending;
    if (status == success) return LaunchState::done;
    return is_loss(status) ? LaunchState::lost : LaunchState::failed;
}

Handle event_after(Handle stream) {
    constexpr unsigned without_timing = 2;
    Handle event = nullptr;
    if (driver().create_event(&event, without_timing) != success) return nullptr;
    if (driver().record_event(event, stream) == success) return event;
    driver().destroy_event(event);
    return nullptr;
}

Handle current_context() {
    Handle context = nullptr;
    driver().get_current(&context);
    return context;
}

// Default streams have the same handle in every thread or context.
const void* identity_of(Handle stream, Handle context) {
    static constinit thread_local char this_thread = 0;
    if (stream == per_thread_stream()) return &this_thread;
    return stream < per_thread_stream() ? context : stream;
}

Status sleep_through(FunctionRef<bool(Pacer&)> is_done, Call wait) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr) return wait();
    Status status = success;
    pacer->sleep_through([&] { return is_done(*pacer); }, [&] { status = wait(); });
    if (status >= first_failure_of_work) pacer->note_failed_wait();
    if (is_loss(status)) pacer->seat().lost_device = true;
    return status;
}

}  // namespace

void* driver_library() {
    static constinit std::atomic<void*> opened = nullptr;
    if (opened == nullptr) opened = open_library(library::cuda);
    return opened;
}

const Driver& driver() {
    static constinit Driver only;
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { only = load_driver(driver_library(), real_lookup); });
    return only;
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA defines the handle as this number
Handle per_thread_stream() {
    return reinterpret_cast<Handle>(2);
}

Status launch(Handle stream, Kind kind, Call enqueue) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr || !executes(stream)) return enqueue();
    Handle context = current_context();
    prove_confinement(*pacer, context);

    Status status = success;
    pacer->run({kind, identity_of(stream, context), context, nullptr, poll_event},
               [&](bool is_followed) {
                   status = enqueue();
                   return status == success && is_followed ? event_after(stream) : nullptr;
               });
    if (is_loss(status)) pacer->seat().lost_device = true;
    return status;
}

Status wait_for_stream(Handle stream, Call wait) {
    if (!executes(stream)) return wait();
    return sleep_through(
        [&](Pacer&) {
            const RelaxedCapture relaxed;
            return driver().query_stream(stream) != not_ready;
        },
        wait);
}

Status wait_for_event(Handle event, Call wait) {
    return sleep_through([&](Pacer&) { return driver().query_event(event) != not_ready; }, wait);
}

Status wait_for_context(Handle context, Call wait) {
    if (context == nullptr) context = current_context();
    return sleep_through([&](Pacer& pacer) { return !pacer.has_work_in(context); }, wait);
}

Status end_context(Call end) {
    if (Pacer* const pacer = Pacer::of_this_process()) pacer->drain();
    forget_proofs();
    return end();
}

}  // namespace divvy::gate::cuda
