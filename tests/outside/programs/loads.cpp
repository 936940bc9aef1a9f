// Programs that keep the device busy. Most ask for no events. They take:
//
//     seconds       for how long (600)
//     microseconds  the rough length of a kernel (5000)
//     batch         how many commands are queued before a wait (4)
//
// Each makes the file "working" once its first batch is done.
#include <CL/cl_ext.h>

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "gate/library_names.h"
#include "gate/opencl/loader.h"
#include "gate/system.h"
#include "rig.h"

namespace outside {
namespace {

void repeat(const Options& options, const std::function<void()>& batch) {
    using Clock = std::chrono::steady_clock;
    batch();
    std::ofstream{"working"} << '\n';
    const auto end = Clock::now() + std::chrono::seconds{options.number("seconds", 600)};
    while (Clock::now() < end) batch();
}

void keep_busy(const Options& options, const Rig& rig, cl_command_queue queue = nullptr) {
    const Job job{rig, options.number("microseconds", 5000)};
    if (queue == nullptr) queue = rig.queue();
    repeat(options, [&] {
        job.launch_many(queue, options.number("batch", 4));
        finish(queue);
    });
}

void leave_a_kernel_waiting(const Rig& rig) {
    Job{rig, 1000}.launch(rig.queue(), {rig.user_event()});
}

void beside_waiting_kernel(const Options& options) {
    const Rig rig;
    leave_a_kernel_waiting(rig);
    keep_busy(options, rig);
}

void only_waiting_kernel(const Options& options) {
    const Rig rig;
    leave_a_kernel_waiting(rig);
    repeat(options, [] { std::this_thread::sleep_for(std::chrono::milliseconds{100}); });
}

// Some drivers never end a kernel that is queued behind an event which has already failed.
void only_cancelled_kernel(const Options& options) {
    const Rig rig;
    cl_event cancel = rig.user_event();
    check(clSetUserEventStatus(cancel, -1), "cancel");
    Job{rig, 1000}.launch(rig.queue(), {cancel});
    repeat(options, [] { std::this_thread::sleep_for(std::chrono::milliseconds{100}); });
}

void batches_behind_user_events(const Options& options) {
    const Rig rig;
    const Job job{rig, options.number("microseconds", 5000)};
    cl_command_queue queue = rig.queue();
    repeat(options, [&] {
        cl_event go = rig.user_event();
        job.launch(queue, {go});
        job.launch_many(queue, options.number("batch", 4) - 1);
        complete(go);
        finish(queue);
        clReleaseEvent(go);
    });
}

void after_failed_user_event(const Options& options) {
    const Rig rig;
    cl_event go = rig.user_event();
    cl_command_queue queue = rig.queue();
    Job{rig, 1000}.launch(queue, {go});
    check(clSetUserEventStatus(go, CL_INVALID_VALUE), "fail the user event");
    keep_busy(options, rig, queue);
}

// As with Python's multiprocessing: the parent only looks for the platform.
void in_forked_child(const Options& options) {
    first_platform();
    if (fork() != 0) return void(wait(nullptr));
    const Rig rig;
    const Job job{rig, options.number("microseconds", 5000)};
    cl_command_queue queue = rig.queue();
    // With a callback due, only the gate's own thread may ask the driver about events.
    on_completion(rig.user_event(), [] {});
    repeat(options, [&] { job.launch_many(queue, 4); });
}

void polling(const Options& options) {
    const Rig rig;
    const Job job{rig, options.number("microseconds", 5000)};
    cl_command_queue queue = rig.queue();
    repeat(options, [&] {
        job.launch_many(queue, options.number("batch", 4) - 1);
        cl_event last = job.launch_with_event(queue);
        flush(queue);
        while (status_of(last) > CL_COMPLETE)
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
        clReleaseEvent(last);
    });
}

// Only the first launch is made by the program's own thread.
void launches_from_callbacks(const Options& options) {
    const Rig rig;
    const Job job{rig, options.number("microseconds", 5000)};
    cl_command_queue queue = rig.queue();
    std::function<void()> step = [&] {
        on_completion(job.launch_with_event(queue), step);
        flush(queue);
    };
    step();
    repeat(options, [] { std::this_thread::sleep_for(std::chrono::milliseconds{100}); });
    std::_Exit(0);
}

void queue_for_each_batch(const Options& options) {
    const Rig rig;
    const Job job{rig, options.number("microseconds", 5000)};
    repeat(options, [&] {
        cl_command_queue queue = rig.queue();
        job.launch_many(queue, options.number("batch", 4) - 1);
        cl_event last = job.launch_with_event(queue);
        check(clReleaseCommandQueue(queue), "release the queue");
        wait_for(last);
        clReleaseEvent(last);
    });
}

// It takes `kibibytes`, the size of each command, and `copy=1` for copies in place of fills.
void transfers(const Options& options) {
    const Rig rig;
    const std::size_t size = static_cast<std::size_t>(options.number("kibibytes", 16384)) << 10;
    cl_mem from = rig.buffer(size);
    cl_mem to = rig.buffer(size);
    cl_command_queue queue = rig.queue();
    const cl_uint pattern = 0x01020304;
    const bool copies = options.number("copy", 0) != 0;
    repeat(options, [&] {
        for (int left = options.number("batch", 4); left > 0; --left) {
            check(copies ? clEnqueueCopyBuffer(queue, from, to, 0, 0, size, 0, nullptr, nullptr)
                         : clEnqueueFillBuffer(queue, to, &pattern, sizeof pattern, 0, size, 0,
                                               nullptr, nullptr),
                  "fill or copy");
        }
        finish(queue);
    });
}

// The fills are recorded once, and the buffer of commands is run again and again.
void command_buffer(const Options& options) {
    const Rig rig;
    const auto find = [](auto& function, const char* name) {
        function = reinterpret_cast<std::decay_t<decltype(function)>>(
            clGetExtensionFunctionAddressForPlatform(first_platform(), name));
        check(function == nullptr ? CL_INVALID_OPERATION : CL_SUCCESS, name);
    };
    clCreateCommandBufferKHR_fn create = nullptr;
    clCommandFillBufferKHR_fn add_fill = nullptr;
    clFinalizeCommandBufferKHR_fn finalize = nullptr;
    clEnqueueCommandBufferKHR_fn enqueue = nullptr;
    find(create, "clCreateCommandBufferKHR");
    find(add_fill, "clCommandFillBufferKHR");
    find(finalize, "clFinalizeCommandBufferKHR");
    find(enqueue, "clEnqueueCommandBufferKHR");

    constexpr std::size_t size = 16 << 20;
    const cl_uint pattern = 0x01020304;
    cl_command_queue queue = rig.queue();
    cl_mem filled = rig.buffer(size);
    cl_command_buffer_khr commands = create(1, &queue, nullptr, nullptr);
    for (int left = 4; left > 0; --left)
        check(add_fill(commands, nullptr, filled, &pattern, sizeof pattern, 0, size, 0, nullptr,
                       nullptr, nullptr),
              "record a fill");
    check(finalize(commands), "finalize");
    repeat(options, [&] {
        check(enqueue(0, nullptr, commands, 0, nullptr, nullptr), "run the commands");
        finish(queue);
    });
}

// One kernel of one size is short for a while, and then as long as `microseconds` says.
void changing_lengths(const Options& options) {
    const Rig rig;
    const int longest = options.number("microseconds", 5000);
    Job job{rig, longest};
    cl_command_queue queue = rig.queue();
    repeat(options, [&] {
        job.shorten_to(1);
        for (int i = 0; i < 20; ++i) {
            job.launch_many(queue, 10);
            finish(queue);
        }
        std::ofstream{"working"} << '\n';
        job.shorten_to(longest);
        job.launch_many(queue, options.number("batch", 4));
        finish(queue);
    });
}

// The kernel by which the client and the doctor measure a device. It takes `iterations`.
void rate_kernel(const Options& options) {
    namespace gate = divvy::gate;
    const cl_icd_dispatch cl =
        gate::load_opencl(gate::open_library(gate::library::opencl), gate::find_function);
    const int batch = options.number("batch", 4);
    const int turns = options.number("iterations", 20);
    gate::with_rate_kernel(cl, first_device(), gate::Precision::single, [&](gate::RateKernel run) {
        repeat(options,
               [&] { check(run(batch, turns) ? CL_SUCCESS : CL_INVALID_VALUE, "run it"); });
        return 0.0;
    });
}

}  // namespace

Modes load_modes() {
    return {{"steady", [](const Options& options) { keep_busy(options, Rig{}); }},
            {"beside_waiting_kernel", beside_waiting_kernel},
            {"only_waiting_kernel", only_waiting_kernel},
            {"only_cancelled_kernel", only_cancelled_kernel},
            {"batches_behind_user_events", batches_behind_user_events},
            {"after_failed_user_event", after_failed_user_event},
            {"in_forked_child", in_forked_child},
            {"polling", polling},
            {"launches_from_callbacks", launches_from_callbacks},
            {"queue_for_each_batch", queue_for_each_batch},
            {"transfers", transfers},
            {"command_buffer", command_buffer},
            {"changing_lengths", changing_lengths},
            {"rate_kernel", rate_kernel}};
}

}  // namespace outside
