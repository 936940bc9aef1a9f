#include "gate/opencl/commands.h"

#include "gate/opencl/app_call.h"
#include "gate/opencl/queue_table.h"
#include "gate/opencl/streams.h"
#include "gate/opencl/user_events.h"
#include "gate/pacing/process_pacer.h"

namespace divvy::gate {
namespace {

cl_int submit_unpaced(Pacer& pacer, const Command& command, const QueueFacts& queue,
                      Enqueue enqueue) {
    if (command.blocks && !queue.is_out_of_order)
        return wait_for_queue(pacer, command.queue, [&] { return enqueue(command.event); });
    const cl_int status = enqueue(command.event);
    if (status == CL_SUCCESS && command.event != nullptr && !command.blocks) {
        note_unflushed_event(command.queue);
        pacer.note_event(stream_of(command.queue, queue.is_out_of_order), *command.event);
    }
    return status;
}

// Another thread may block the queue while this one waits, so that is checked again afterwards.
cl_int submit_paced(Pacer& pacer, const Command& command, const QueueFacts& queue,
                    Enqueue enqueue) {
    prove_confinement(pacer, queue.device);
    if (command.blocks && !queue.is_out_of_order) sleep_through_queue(pacer, command.queue);

    cl_int status = CL_SUCCESS;
    Dependencies::Id blocked = 0;
    // Out of order, the app's latest event cannot serve in place of a marker later.
    const bool is_followed_now = command.event != nullptr && quirks().spins_for_second_thread;
    const Launch launch{
        .stream = stream_of(command.queue, queue.is_out_of_order),
        .kind = command.kind,
        .blocks = command.blocks,
        .needs_own_event = queue.is_out_of_order && (is_followed_now || has_blocked(command.queue)),
        .callbacks = callbacks_now()};
    pacer.run(launch, [&](bool wants_event) {
        blocked = note_if_blocked(command, queue);
        if (blocked != 0) return Queued{};
        const InDriver inside;
        cl_event own = nullptr;
        status = wants_event ? enqueue_with_event(command, enqueue, own) : enqueue(command.event);
        if (status != CL_SUCCESS)
            return Queued{.tells_of_loss = command.blocks && state_of(status) == WorkState::lost};
        return Queued{true, own, command.event == nullptr ? nullptr : *command.event};
    });
    close_pacer_at_exit();
    return blocked == 0 ? status : submit_blocked(pacer, blocked, command, queue, enqueue);
}

cl_int submit_to(Pacer& pacer, const Command& command, const QueueFacts& queue, Enqueue enqueue) {
    if (const Dependencies::Id id = note_if_blocked(command, queue))
        return submit_blocked(pacer, id, command, queue, enqueue);
    return command.kind != 0 && queue.is_assigned ? submit_paced(pacer, command, queue, enqueue)
                                                  : submit_unpaced(pacer, command, queue, enqueue);
}

}  // namespace

cl_int submit(const Command& command, Enqueue enqueue) {
    Pacer* const pacer = opencl_pacer();
    const QueueFacts queue = pacer == nullptr ? QueueFacts{} : facts_of(command.queue);
    if (queue.device == nullptr) return enqueue(command.event);
    return submit_to(*pacer, command, queue, [&](cl_event* out) {
        const AppCall calling{command.queue};
        const cl_int status = enqueue(out);
        if (command.blocks) return after_blocking(command.queue, status);
        if (status == CL_SUCCESS && command.event != nullptr && quirks().spins_for_second_thread)
            keep_event(command.queue, *command.event);
        return status;
    });
}

// The app's own variable is passed on, since a callback may read it before the call returns.
cl_int enqueue_with_event(const Command& command, Enqueue enqueue, cl_event& own) {
    const cl_int status = enqueue(command.event != nullptr ? command.event : &own);
    if (status != CL_SUCCESS) own = nullptr;
    if (status == CL_SUCCESS && command.event != nullptr)
        next().clRetainEvent(own = *command.event);
    return status;
}

}  // namespace divvy::gate
