// Legal programs that release objects while work is in flight, or look at what they were given.
#include <future>

#include "rig.h"

namespace outside {
namespace {

void release_with_work_in_flight(const Options& /*options*/) {
    const Rig rig;
    for (int i = 0; i < 5; ++i) {
        const Job job{rig, 2000};
        cl_command_queue queue = rig.queue();
        job.launch_many(queue, 5);
        cl_uint word = 0;
        cl_event read = nullptr;
        check(clEnqueueReadBuffer(queue, job.buffer(), CL_FALSE, 0, sizeof word, &word, 0, nullptr,
                                  &read),
              "read");
        check(clReleaseKernel(job.kernel()), "release the kernel");
        check(clReleaseCommandQueue(queue), "release the queue");
        wait_for(read);
        say("answer", word);
        check(clReleaseMemObject(job.buffer()), "release the buffer");
        check(clReleaseEvent(read), "release the event");
    }
}

void retained_queue(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    for (int i = 0; i < 10; ++i) {
        check(clRetainCommandQueue(queue), "retain the queue");
        job.launch_many(queue, 3);
        check(clReleaseCommandQueue(queue), "release the queue");
    }
    say("answer", job.answer(queue));
}

void released_buffer_is_freed(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    std::promise<void> freed;
    const auto tell = [](cl_mem, void* promise) {
        static_cast<std::promise<void>*>(promise)->set_value();
    };
    check(clSetMemObjectDestructorCallback(job.buffer(), tell, &freed), "set a callback");
    job.launch_many(queue, 10);
    say("answer", job.answer(queue));
    finish(queue);
    check(clReleaseKernel(job.kernel()), "release the kernel");
    check(clReleaseMemObject(job.buffer()), "release the buffer");
    freed.get_future().wait();
}

void contexts_in_turn(const Options& /*options*/) {
    for (int i = 0; i < 2; ++i) {
        const Rig rig;
        const Job job{rig, 1000};
        cl_command_queue queue = rig.queue();
        job.launch_many(queue, 10);
        say("answer", job.answer(queue));
        check(clReleaseKernel(job.kernel()), "release the kernel");
        check(clReleaseMemObject(job.buffer()), "release the buffer");
        check(clReleaseCommandQueue(queue), "release the queue");
        check(clReleaseProgram(rig.program), "release the program");
        check(clReleaseContext(rig.context), "release the context");
    }
}

void exit_with_a_command_waiting(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    job.launch(queue);
    say("answer", job.answer(queue));
    job.launch(queue, {rig.user_event()});
}

void describe_event(const std::string& name, cl_command_queue queue, cl_event event) {
    wait_for(event);
    say(name + " type", info<cl_command_type>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE));
    say(name + " is of its queue",
        info<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE) == queue ? 1 : 0);
    cl_ulong time = 0;
    say(name + " profile",
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
    say(name + " release", clReleaseEvent(event));
}

void events_are_the_commands_own(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    const std::size_t size = 40 << 20;
    cl_mem from = rig.buffer(size);
    cl_mem to = rig.buffer(size);
    for (cl_command_queue queue : {rig.queue(), rig.queue(CL_QUEUE_PROFILING_ENABLE)}) {
        say("properties",
            info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES));
        describe_event("kernel", queue, job.launch_with_event(queue));
        cl_event event = nullptr;
        check(clEnqueueCopyBuffer(queue, from, to, 0, 0, size, 0, nullptr, &event), "copy");
        describe_event("copy", queue, event);
        const cl_uint pattern = 5;
        check(clEnqueueFillBuffer(queue, to, &pattern, sizeof pattern, 0, size, 0, nullptr, &event),
              "fill");
        describe_event("fill", queue, event);
        cl_int status = CL_SUCCESS;
        void* const mapped = clEnqueueMapBuffer(queue, to, CL_TRUE, CL_MAP_READ, 0, size, 0,
                                                nullptr, &event, &status);
        check(status, "map");
        say("mapped", static_cast<cl_uint*>(mapped)[size / sizeof pattern - 1]);
        describe_event("map", queue, event);
        check(clEnqueueUnmapMemObject(queue, to, mapped, 0, nullptr, &event), "unmap");
        describe_event("unmap", queue, event);
    }
}

// The gate may flush in the pause, after which one driver's own wait would return at once.
void finish_after_a_pause(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 1000};
    cl_command_queue queue = rig.queue();
    int unfinished = 0;
    for (int round = 0; round < 40; ++round) {
        job.launch_many(queue, 4);
        cl_event last = job.launch_with_event(queue);
        std::this_thread::sleep_for(std::chrono::microseconds{100 * round});
        finish(queue);
        unfinished += status_of(last) == CL_COMPLETE ? 0 : 1;
    }
    say("unfinished", unfinished);
    say("answer", job.answer(queue));
}

}  // namespace

Modes lifetime_modes() {
    return {{"release_with_work_in_flight", release_with_work_in_flight},
            {"finish_after_a_pause", finish_after_a_pause},
            {"retained_queue", retained_queue},
            {"released_buffer_is_freed", released_buffer_is_freed},
            {"contexts_in_turn", contexts_in_turn},
            {"exit_with_a_command_waiting", exit_with_a_command_waiting},
            {"events_are_the_commands_own", events_are_the_commands_own}};
}

}  // namespace outside
