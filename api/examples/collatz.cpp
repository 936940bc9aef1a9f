// An app whose work is one long kernel, which Divvy's API cuts into short launches.
//
// It counts the steps in which Collatz sequences reach 1. Item i of round r has the numbers from
// 2^32 + each (items r + i) on. The results are the sum of the items' steps, a sum that depends on
// their order, and the most steps. Arguments:
//     items=N   a multiple of 64
//     each=N    the numbers in an item
//     whole     launch the kernel uncut, for comparison
//     log=FILE  gets each launch's start and end, in nanoseconds of the device's clock
#include <divvy/opencl.h>

#include <algorithm>
#include <cstdio>
#include <divvy/app.hpp>
#include <span>
#include <stdexcept>
#include <string>

#include "compute.h"
#include "science_app.h"

namespace {

using science::check;

constexpr const char* source = R"(
__kernel void count_steps(__global uint* steps, ulong first_item, ulong each) {
    const ulong first = (1UL << 32) + each * (first_item + get_global_id(0));
    uint count = 0;
    for (ulong number = first; number < first + each; ++number) {
        for (ulong n = number;; n = 3 * n + 1, ++count) {
            const uint halvings = 63 - clz(n & -n);
            count += halvings;
            if ((n >>= halvings) == 1) break;
        }
    }
    steps[get_global_id(0)] = count;
})";

constexpr std::size_t group_size = 64;

struct Settings {
    std::size_t items = 1 << 19;
    cl_ulong each = 1;
    bool is_whole = false;
    std::string log = "/dev/null";
};

Settings settings_from(std::span<char*> words) {
    Settings settings;
    for (const std::string word : words) {
        if (word.starts_with("items=")) settings.items = std::stoul(word.substr(6));
        if (word.starts_with("each=")) settings.each = std::stoul(word.substr(5));
        if (word.starts_with("log=")) settings.log = word.substr(4);
        if (word == "whole") settings.is_whole = true;
    }
    return settings;
}

cl_device_id task_device() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(divvy_opencl_device(&platform, &device), "find the device");
    return device;
}

cl_int log_launch(cl_event launch, double /*done*/, void* log) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    std::fprintf(static_cast<FILE*>(log), "%lu %lu\n", start, end);
    return CL_SUCCESS;
}

class Collatz {
public:
    explicit Collatz(Settings settings) : settings_{std::move(settings)} {
        if (!log_) throw std::runtime_error{"cannot write " + settings_.log};
        tell_share();
    }

    std::vector<double> compute_round(int round) {
        const std::size_t items = settings_.items;
        compute_.set_arguments(buffer_.get(), cl_ulong{round * items}, settings_.each);
        if (settings_.is_whole) {
            launch_whole();
        } else {
            check(divvy_opencl_run(sizer_.get(), compute_.queue(), compute_.kernel(), 1, nullptr,
                                   &items, &group_size, log_launch, log_.get()),
                  "run the kernel");
        }
        compute_.download(buffer_, steps_);
        std::fflush(log_.get());
        divvy::yield();
        if (watch_.has_changed()) tell_share();
        return summary();
    }

private:
    void launch_whole() {
        cl_event event = nullptr;
        check(clEnqueueNDRangeKernel(compute_.queue(), compute_.kernel(), 1, nullptr,
                                     &settings_.items, &group_size, 0, nullptr, &event),
              "launch the kernel");
        check(clWaitForEvents(1, &event), "run the kernel");
        log_launch(event, 1, log_.get());
        clReleaseEvent(event);
    }

    std::vector<double> summary() const {
        cl_ulong sum = 0;
        cl_uint ordered = 0;
        for (const cl_uint count : steps_) ordered += static_cast<cl_uint>(sum += count);
        return {static_cast<double>(sum), 1.0 * ordered, 1.0 * std::ranges::max(steps_)};
    }

    void tell_share() const {
        const DivvyShare& share = watch_.share();
        std::fprintf(stderr, "Share: %.0f%% of the device, in launches of up to %.0f ms\n",
                     100 * share.fraction, 1000 * share.longest_launch);
    }

    Settings settings_;
    std::unique_ptr<FILE, int (*)(FILE*)> log_{std::fopen(settings_.log.c_str(), "a"), std::fclose};
    science::Compute compute_{task_device(), source, "count_steps", CL_QUEUE_PROFILING_ENABLE};
    std::vector<cl_uint> steps_ = std::vector<cl_uint>(settings_.items);
    science::Owned<cl_mem> buffer_ = compute_.upload(steps_);
    divvy::Sizer sizer_;
    divvy::ShareWatch watch_;
};

}  // namespace

int main(int argc, char** argv) {
    return science::run_app([&] {
        const auto app = std::make_shared<Collatz>(settings_from({argv + 1, argv + argc}));
        return [app](int round) { return app->compute_round(round); };
    });
}
