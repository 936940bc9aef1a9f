// Passes work through the pacer, and sleeps through waits.
#include "gate/copies.h"
#include "gate/cuda/streams.h"
#include "gate/interposing.h"
#include "gate/library_names.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate::cuda {
namespace {

// An error about the call itself says nothing of the work.
Status wait_with(Pacer& pacer, const Wait& wait, Call call) {
    Status status = success;
    pacer.wait(wait, [&] {
        status = call();
        const bool is_about_work =
            status == success || is_loss(status) || status >= first_failure_of_work;
        return is_about_work ? state_of(status) : WorkState::pending;
    });
    if (is_loss(status)) pacer.seat().lost_device = true;
    return status;
}

bool has_drained(Handle stream) {
    const RelaxedCapture relaxed;
    return driver().query_stream(stream) != not_ready;
}

struct Allocation {
    Address start = 0;
    std::size_t size = 0;  // 0 for memory that the driver does not know
};

Allocation allocation_at(Address address) {
    Allocation found;
    return driver().address_range(&found.start, &found.size, address) == success ? found
                                                                                 : Allocation{};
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

Status launch(Handle stream, Kind kind, Call enqueue, bool blocks) {
    Pacer* const pacer = Pacer::of_this_process();
    leave_green_context_for(stream);
    if (pacer == nullptr || !executes(stream)) return enqueue();
    const Launch work{.stream = stream_of(stream), .kind = kind, .blocks = blocks};
    prove_confinement(*pacer, work.stream.context);

    Status status = success;
    const UsingStream using_it{work.stream};
    pacer->run(work, [&](bool) {
        const InDriver inside;
        status = enqueue();
        return Queued{.is_queued = status == success};
    });
    if (is_loss(status)) pacer->seat().lost_device = true;
    close_pacer_at_exit();
    return status;
}

// A copy stays whole if the driver might refuse it, so that it writes nothing first.
bool may_cut_copy(Address to, Address from, std::size_t size) {
    const Pacer* const pacer = Pacer::of_this_process();
    if (size <= largest_piece || pacer == nullptr || !pacer->is_limited()) return false;
    if (to == 0 || from == 0 || (to > from ? to - from : from - to) < size) return false;
    const RelaxedCapture relaxed;
    const Allocation target = allocation_at(to);
    const Allocation source = allocation_at(from);
    return (target.size > 0 || source.size > 0) &&
           (target.size == 0 || lies_within(to - target.start, size, target.size)) &&
           (source.size == 0 || lies_within(from - source.start, size, source.size));
}

Status wait_for_stream(Handle stream, Call wait) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr || !executes(stream)) return wait();
    const auto ask = [&] { return has_drained(stream); };
    const FunctionRef<bool()> is_over = ask;
    return wait_with(*pacer, {.scope = {.stream = stream_of(stream).id}, .is_over = &is_over},
                     wait);
}

void sleep_through_stream(Handle stream) {
    wait_for_stream(stream, [] { return not_ready; });
}

Status wait_for_event(Handle event, Call wait) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr) return wait();
    const auto ask = [&] { return driver().query_event(event) != not_ready; };
    const FunctionRef<bool()> is_over = ask;
    return wait_with(*pacer, {.event = event, .is_over = &is_over}, wait);
}

Status wait_for_context(Handle context, Call wait) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr) return wait();
    const Scope scope{.context = context != nullptr ? context : stream_of(nullptr).context};
    return wait_with(*pacer, {.scope = scope}, wait);
}

Status record_event(Handle event, Handle stream, Call record) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer == nullptr) return record();
    note_held_time(event, pacer->held_total());
    const Status status = record();
    if (status == success) pacer->note_event(stream_of(stream), event);
    return status;
}

Status end_stream(Handle stream, Call end) {
    Pacer* const pacer = Pacer::of_this_process();
    if (pacer != nullptr && stream > per_thread_stream()) {
        const UsingStream using_it{stream_of(stream)};
        pacer->forget(stream_of(stream), Callbacks::none);
    }
    return end();
}

Status end_context(Call end) {
    if (Pacer* const pacer = Pacer::of_this_process()) pacer->drain();
    forget_proofs();
    return end();
}

}  // namespace divvy::gate::cuda
