// Legal programs that learn of their work's end from callbacks or by polling, or have threads.
#include <chrono>
#include <future>
#include <thread>

#include "rig.h"

namespace outside {
namespace {

void callback_enqueues(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 2000};
    cl_command_queue queue = rig.queue();
    for (int i = 0; i < 20; ++i) {
        std::promise<cl_event> next;
        on_completion(job.launch_with_event(queue),
                      [&] { next.set_value(job.launch_with_event(queue)); });
        flush(queue);
        wait_for(next.get_future().get());
    }
    say("answer", job.answer(queue));
}

void chain_of_callbacks(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 2000};
    cl_command_queue queue = rig.queue();
    std::promise<void> done;
    int left = 30;
    std::function<void()> step = [&] {
        if (left-- == 0) return done.set_value();
        on_completion(job.launch_with_event(queue), step);
        flush(queue);
    };
    step();
    done.get_future().wait();
    say("answer", job.answer(queue));
}

void callback_completes_user_event(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 2000};
    cl_command_queue first = rig.queue();
    cl_command_queue second = rig.queue();
    for (int i = 0; i < 10; ++i) {
        cl_event go = rig.user_event();
        job.launch(second, {go});
        job.launch_many(second, 2);
        on_completion(job.launch_with_event(first), [go] { complete(go); });
        flush(first);
        job.answer(second);
    }
    say("answer", job.answer(second));
}

void flush_and_poll(const Options& /*options*/) {
    const Rig rig;
    const Job job{rig, 2000};
    cl_command_queue queue = rig.queue();
    job.launch_many(queue, 30);
    cl_event last = job.launch_with_event(queue);
    flush(queue);
    while (status_of(last) > CL_COMPLETE) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    say("answer", job.answer(queue));
}

void in_threads(bool share_a_queue) {
    const Rig rig;
    cl_command_queue shared = rig.queue();
    std::vector<std::future<cl_uint>> answers;
    for (int thread = 1; thread <= 4; ++thread) {
        const auto work = [job = Job{rig, 100 * thread},
                           queue = share_a_queue ? shared : rig.queue()] {
            for (int i = 0; i < 10; ++i) {
                job.launch_many(queue, 5);
                wait_for(job.launch_with_event(queue));
            }
            return job.answer(queue);
        };
        answers.push_back(std::async(std::launch::async, work));
    }
    for (auto& answer : answers) say("answer", answer.get());
}

// Short kernels in queues that come and go, so that each thread often waits while another launches.
void many_short_threads(const Options& /*options*/) {
    const Rig rig;
    cl_uint total = 0;
    for (int round = 0; round < 300; ++round) {
        std::vector<std::future<cl_uint>> answers;
        for (int thread = 1; thread <= 4; ++thread) {
            const auto work = [job = Job{rig, 10 * thread}, queue = rig.queue()] {
                for (int i = 0; i < 10; ++i) {
                    job.launch_many(queue, 5);
                    cl_event last = job.launch_with_event(queue);
                    wait_for(last);
                    clReleaseEvent(last);
                }
                const cl_uint answer = job.answer(queue);
                clReleaseCommandQueue(queue);
                return answer;
            };
            answers.push_back(std::async(std::launch::async, work));
        }
        for (auto& answer : answers) total += answer.get();
    }
    say("answer", total);
}

}  // namespace

Modes callback_modes() {
    return {{"callback_enqueues", callback_enqueues},
            {"chain_of_callbacks", chain_of_callbacks},
            {"callback_completes_user_event", callback_completes_user_event},
            {"flush_and_poll", flush_and_poll},
            {"threads_with_own_queues", [](const Options&) { in_threads(false); }},
            {"threads_with_one_queue", [](const Options&) { in_threads(true); }},
            {"many_short_threads", many_short_threads}};
}

}  // namespace outside
