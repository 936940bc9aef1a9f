#include "doctor/trial.h"

#include <cmath>
#include <thread>

#include "gate/environment.h"
#include "gate/rate.h"
#include "gpu/gpu_control.h"
#include "gpu/mps_daemon.h"
#include "model/text.h"
#include "plan/mechanism.h"
#include "plan/slices.h"

namespace divvy {
namespace {

constexpr Seconds trial_length{2};
constexpr Seconds patience{60};

// A rate is a noisy measure of a share, and some units have more than their part of the bandwidth.
constexpr double tolerance = 0.1;

double rate_of(Result<ChildProcess> probe) {
    return probe ? rate_in(probe->receive_all(patience).value_or("")) : 0;
}

// Stops the probe for half of each second, from when it is ready.
double rate_in_cycles(Result<ChildProcess> probe) {
    constexpr Seconds half_period{0.5};
    if (!probe) return 0;
    std::string output = probe->receive(patience).value_or("");
    for (int cycle = 0; cycle < patience.count(); ++cycle) {
        probe->set_stopped(true);
        std::this_thread::sleep_for(half_period);
        probe->set_stopped(false);
        const std::optional<std::string> more = probe->receive(half_period);
        if (!more || contains(output += *more, "rate ")) break;
    }
    return rate_in(output);
}

std::optional<std::string> lack_in(Api api, EnforceWith mechanism) {
    const bool is_cudas = mechanism == EnforceWith::green_context || mechanism == EnforceWith::mps;
    if (api == Api::opencl && is_cudas) return "it holds only CUDA apps";
    if (api == Api::cuda && frees_units(mechanism)) return "it holds only OpenCL apps";
    return std::nullopt;
}

class Bench {
public:
    Bench(const Gpu& gpu, Api api) : gpu_{gpu}, api_{api} {
        constexpr double kernel_seconds = 0.002;
        const double best = rate_of(ChildProcess::start(probe_of(gpu, api, "rate")));
        gpu_.device.single_flops = best;
        const long iterations =
            std::max(1L, std::lround(best * kernel_seconds / gate::flops_per_iteration));
        work_ = probe_of(gpu, api, "work",
                         {std::to_string(iterations), std::to_string(trial_length.count())});
        alone_ = best > 0 ? rate_of(ChildProcess::start(work_)) : 0;
    }

    Trial run(EnforceWith mechanism) const {
        Trial trial{api_, mechanism};
        std::optional<std::string> lack = lack_of(mechanism, gpu_);
        if (!lack) lack = lack_in(api_, mechanism);
        if (lack) {
            trial.remark = *lack;
            return trial;
        }
        const Result<double> rate = alone_ > 0 ? measure(trial) : failure("the GPU ran no kernel");
        if (rate.value_or(0) > 0) trial.measured = Share::from_fraction(*rate / alone_);
        if (!rate) trial.remark = rate.error();
        const bool is_near =
            trial.measured && std::abs((*trial.measured - *trial.asked).fraction()) <= tolerance;
        if (!is_near && trial.remark.empty()) trial.remark = "the share is not the one asked for";
        trial.outcome = trial.remark.empty() ? Trial::Outcome::holds : Trial::Outcome::fails;
        return trial;
    }

private:
    Result<double> measure(Trial& trial) const {
        const GpuPlan plan = divide(gpu_,
                                    {.max_percent = Share::ratio(1, 2),
                                     .reserve_units = 0,
                                     .enforce_with = trial.mechanism},
                                    Sharing::turns, {}, Share::whole());
        const Slice& half = plan.boinc_part;
        trial.asked = half.share;
        if (trial.mechanism == EnforceWith::suspend_cycle)
            return rate_in_cycles(ChildProcess::start(work_));

        Result<GpuControl> control = GpuControl::create(gpu_);
        if (!control) return error_of(control);
        control->follow(plan);
        ChildProcess::Launch gated = work_;
        gated.environment = *control->admit(
            {}, {.lane = {.units = half.units}, .time = half.time, .mechanism = trial.mechanism});
        const Result<MpsDaemon> mps =
            trial.mechanism == EnforceWith::mps ? MpsDaemon::start() : failure("");
        if (mps) gated.environment[gate::variable::mps_folder] = mps->folder();
        if (!mps && trial.mechanism == EnforceWith::mps) return error_of(mps);

        const double rate = rate_of(ChildProcess::start(gated));
        const std::string proved = control->news_of({}).proved.name();
        if (proved == "none") {
            trial.remark = "the gate did not take hold";
        } else if (proved != name_of(trial.mechanism)) {
            trial.remark = "it confined nothing, so time_gate stood in";
        }
        return rate;
    }

    Gpu gpu_;
    Api api_;
    ChildProcess::Launch work_;
    double alone_ = 0;
};

}  // namespace

std::vector<Trial> try_mechanisms(const Gpu& gpu) {
    using enum EnforceWith;
    std::vector<Trial> trials;
    for (const Api api : {Api::cuda, Api::opencl}) {
        if (api == Api::cuda ? !gpu.device.cuda_index : !gpu.device.has_opencl()) continue;
        const Bench bench{gpu, api};
        for (const EnforceWith mechanism :
             {sub_device, cu_mask, green_context, mps, time_gate, suspend_cycle}) {
            trials.push_back(bench.run(mechanism));
        }
    }
    return trials;
}

}  // namespace divvy
