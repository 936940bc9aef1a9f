// Legal programs in which commands wait for user events.
#include <chrono>
#include <thread>

#include "rig.h"

namespace outside {
namespace {

void wait_on_another_queue(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue held = rig.queue();
    cl_event go = rig.user_event();
    job.launch(held, {go});
    cl_uint word = 1;
    cl_event read = nullptr;
    check(clEnqueueReadBuffer(rig.queue(), rig.buffer(sizeof word), CL_FALSE, 0, sizeof word, &word,
                              0, nullptr, &read),
          "read");
    wait_for(read);
    say("read", word);
    complete(go);
    say("answer", job.answer(held));
}

void behind_user_event(int kernels) {
    const Rig rig;
    const Job job{rig, 20};
    cl_command_queue queue = rig.queue();
    cl_event go = rig.user_event();
    job.launch(queue, {go});
    job.launch_many(queue, kernels - 1);
    complete(go);
    say("answer", job.answer(queue));
}

void each_behind_its_own(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 20};
    cl_command_queue queue = rig.queue();
    Events events(300);
    for (cl_event& event : events) job.launch(queue, {event = rig.user_event()});
    for (cl_event event : events) complete(event);
    say("answer", job.answer(queue));
}

// A C++ wrapper retains and releases a queue for each copy of its object.
void copy_of_a_waiting_queue(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 20};
    cl_command_queue queue = rig.queue();
    cl_event go = rig.user_event();
    check(clRetainCommandQueue(queue), "retain");
    job.launch(queue, {go});
    check(clReleaseCommandQueue(queue), "release");
    job.launch_many(queue, 1000);
    complete(go);
    say("answer", job.answer(queue));
}

// `hold` makes all later commands of the queue wait for the event.
void held_by(cl_int (*hold)(cl_command_queue, cl_event)) {
    const Rig rig;
    const Job waiting{rig, 2000};
    const Job free{rig, 2000};
    cl_command_queue held = rig.queue();
    cl_command_queue other = rig.queue();
    cl_event go = rig.user_event();
    check(hold(held, go), "hold the queue");
    waiting.launch_many(held, 20);
    free.launch_many(other, 20);
    say("free", free.answer(other));
    complete(go);
    say("waiting", waiting.answer(held));
}

cl_int hold_by_marker(cl_command_queue queue, cl_event go) {
    return clEnqueueMarkerWithWaitList(queue, 1, &go, nullptr);
}

cl_int hold_by_barrier(cl_command_queue queue, cl_event go) {
    return clEnqueueBarrierWithWaitList(queue, 1, &go, nullptr);
}

cl_int hold_by_write(cl_command_queue queue, cl_event go) {
    static const cl_uint word = 7;
    auto* const context = info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof word, nullptr, nullptr);
    return clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof word, &word, 1, &go, nullptr);
}

void chain_across_queues(const Options& /*options*/) {
    const Rig rig;
    const Job chained{rig, 2000};
    const Job free{rig, 2000};
    const std::array queues{rig.queue(), rig.queue(), rig.queue()};
    cl_event go = rig.user_event();
    chained.launch(queues[1], {chained.launch_with_event(queues[0], {go})});
    chained.launch_many(queues[1], 20);
    free.launch_many(queues[2], 20);
    say("free", free.answer(queues[2]));
    complete(go);
    flush(queues[0]);
    say("chained", chained.answer(queues[1]));
}

void completed_in_reverse(const Options& /*options*/) {
    const Rig rig;
    Job job{rig, 2000};
    cl_command_queue queue = rig.queue();
    Events gates;
    for (int i = 1; i <= 20; ++i) {
        job.shorten_to(100 * i);
        job.launch(queue, {gates.emplace_back(rig.user_event())});
    }
    for (; !gates.empty(); gates.pop_back()) complete(gates.back());
    say("answer", job.answer(queue));
}

void wait_for_earlier_command(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 2000};
    cl_command_queue queue = rig.queue();
    cl_event go = rig.user_event();
    job.launch_many(queue, 10);
    cl_event earlier = job.launch_with_event(queue);
    flush(queue);
    cl_event later = job.launch_with_event(queue, {go});
    wait_for(earlier);
    say("the later one waits", status_of(later) > CL_COMPLETE ? 1 : 0);
    complete(go);
    say("answer", job.answer(queue));
}

void out_of_order(const Options& /*options*/) {
    const Rig rig;
    const Job waiting{rig, 2000};
    const Job free{rig, 2000};
    cl_command_queue queue = rig.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event go = rig.user_event();
    waiting.launch(queue, {go});
    cl_event last = free.launch_with_event(queue);
    for (int i = 0; i < 30; ++i) last = free.launch_with_event(queue, {last});
    wait_for(last);
    complete(go);
    finish(queue);
    say("free", free.answer(queue));
    say("waiting", waiting.answer(queue));
}

void failed_user_event(const Options& /*options*/) {
    const Rig rig;
    const Job doomed{rig, 1000};
    const Job later{rig, 2000};
    cl_event go = rig.user_event();
    cl_event launch = doomed.launch_with_event(rig.queue(), {go});
    // Drivers report a lost device with this code, which here is the program's own choice.
    say("set", clSetUserEventStatus(go, CL_OUT_OF_RESOURCES));
    say("wait", clWaitForEvents(1, &launch));
    say("failed", status_of(launch) < 0 ? 1 : 0);
    cl_command_queue queue = rig.queue();
    later.launch_many(queue, 20);
    say("later", later.answer(queue));
}

void completed_by_another_thread(const Options& /*options*/) {
    const Rig rig;
    const Job waiting{rig, 2000};
    const Job free{rig, 2000};
    cl_command_queue held = rig.queue();
    cl_event go = rig.user_event();
    waiting.launch(held, {go});
    waiting.launch_many(held, 10);
    const std::jthread other{[&] {
        std::this_thread::sleep_for(std::chrono::milliseconds{30});
        cl_command_queue queue = rig.queue();
        free.launch_many(queue, 20);
        say("free", free.answer(queue));
        complete(go);
    }};
    say("waiting", waiting.answer(held));
}

// There are so many queues that a gate which took one for another would be sure to show it.
void work_beside_a_wait_for_many_queues(const Options& /*options*/) {
    const Rig rig;
    const Job free{rig, 2000};
    cl_event go = rig.user_event();
    Events markers(40);
    for (cl_event& marker : markers)
        check(clEnqueueMarkerWithWaitList(rig.queue(), 1, &go, &marker), "mark");
    const std::jthread other{[&] {
        for (int i = 0; i < 10; ++i) {
            cl_command_queue queue = rig.queue();
            free.launch_many(queue, 10);
            say("free", free.answer(queue));
        }
        complete(go);
    }};
    say("wait", clWaitForEvents(length_of(markers), markers.data()));
}

void large_copies_behind_user_event(const Options& /*options*/) {
    const Rig rig;
    std::vector<cl_uint> up(10 << 20);
    for (cl_uint i = 0; i < up.size(); ++i) up[i] = i;
    std::vector<cl_uint> down(up.size());
    const std::size_t size = up.size() * sizeof(cl_uint);
    cl_mem from = rig.buffer(size);
    cl_mem to = rig.buffer(size);
    cl_command_queue queue = rig.queue();
    cl_event go = rig.user_event();
    check(clEnqueueWriteBuffer(queue, from, CL_FALSE, 0, size, up.data(), 1, &go, nullptr),
          "write");
    check(clEnqueueCopyBuffer(queue, from, to, 0, 0, size, 0, nullptr, nullptr), "copy");
    check(clEnqueueReadBuffer(queue, to, CL_FALSE, 0, size, down.data(), 0, nullptr, nullptr),
          "read");
    complete(go);
    finish(queue);
    say("the same", up == down ? 1 : 0);
}

}  // namespace

Modes user_event_modes() {
    return {{"wait_on_another_queue", wait_on_another_queue},
            {"one_behind_user_event", [](const Options&) { behind_user_event(1); }},
            {"many_behind_user_event", [](const Options&) { behind_user_event(1030); }},
            {"each_behind_its_own", each_behind_its_own},
            {"copy_of_a_waiting_queue", copy_of_a_waiting_queue},
            {"held_by_marker", [](const Options&) { held_by(hold_by_marker); }},
            {"held_by_barrier", [](const Options&) { held_by(hold_by_barrier); }},
            {"held_by_write", [](const Options&) { held_by(hold_by_write); }},
            {"chain_across_queues", chain_across_queues},
            {"completed_in_reverse", completed_in_reverse},
            {"wait_for_earlier_command", wait_for_earlier_command},
            {"out_of_order", out_of_order},
            {"failed_user_event", failed_user_event},
            {"completed_by_another_thread", completed_by_another_thread},
            {"work_beside_a_wait_for_many_queues", work_beside_a_wait_for_many_queues},
            {"large_copies_behind_user_event", large_copies_behind_user_event}};
}

}  // namespace outside
