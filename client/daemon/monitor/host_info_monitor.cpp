#include "daemon/monitor/host_info_monitor.h"

#include "daemon/core/disk_use.h"
#include "host/computer/cpu_benchmark.h"
#include "host/computer/host_facts.h"
#include "host/computer/virtualisers.h"
#include "plan/limits/capacity.h"

namespace divvy {
namespace {

constexpr Seconds check_interval{10};
constexpr int looks_per_disk_check = 30;
constexpr Seconds benchmark_interval = std::chrono::days{30};
constexpr Seconds benchmark_time{1};

}  // namespace

void HostInfoMonitor::keep_up() {
    if (!timer_.is_set()) look_around();
    const Seconds age = std::chrono::abs(wall_clock() - context_.state.host.benchmarked);
    if (age > benchmark_interval && !context_.config.options.skip_cpu_benchmarks) run_benchmarks();
    look_for_virtualisers();
}

bool HostInfoMonitor::is_complete() const {
    return !is_looking_ && !(is_benchmarking_ && context_.state.host.benchmarked == Time{});
}

void HostInfoMonitor::run_benchmarks() {
    if (std::exchange(is_benchmarking_, true)) return;
    context_.log.info("Running CPU benchmarks");
    context_.loop.in_background([] { return measure_cpu(benchmark_time); },
                                [this](CpuSpeed speed) {
                                    is_benchmarking_ = false;
                                    Host& host = context_.state.host;
                                    host.cpu_flops = speed.flops;
                                    host.cpu_iops = speed.iops;
                                    host.benchmarked = wall_clock();
                                    context_.log.info(
                                        fmt::format("Benchmark results: {:.0f} floating point MIPS "
                                                    "(Whetstone) and {:.0f} integer MIPS per CPU",
                                                    speed.flops / 1e6, speed.iops / 1e6));
                                    store_.save_soon();
                                    context_.changed();
                                });
}

void HostInfoMonitor::look_for_virtualisers() {
    const Options& options = context_.config.options;
    const std::pair wanted{!options.dont_use_vbox, !options.dont_use_docker};
    if (is_looking_ || std::exchange(virtualisers_wanted_, wanted) == wanted) return;
    is_looking_ = true;
    context_.loop.in_background(
        [wanted] { return find_virtualisers(wanted.first, wanted.second); },
        [this](const Virtualisers& found) {
            is_looking_ = false;
            context_.state.host.virtualisers = found;
            if (!found.virtualbox.empty())
                context_.log.info("VirtualBox version: " + found.virtualbox);
            if (found.containers_engine) {
                const char* name = found.containers_engine == Engine::podman ? "Podman" : "Docker";
                context_.log.info(fmt::format("{} version: {}", name, found.containers));
            }
            context_.changed();
        });
}

// Timers run on the steady clock, so each must be set anew when the wall clock has jumped.
void HostInfoMonitor::look_around() {
    timer_.after(check_interval, [this] { look_around(); });
    State& state = context_.state;
    store_.disk().is_sound();
    const Time booted = boot_moment();
    const bool has_jumped = std::chrono::abs(booted - std::exchange(booted_, booted)) > Seconds{1};
    const int offset = utc_offset();
    if (std::exchange(state.host.utc_offset, offset) != offset || has_jumped) context_.changed();
    if (++looks_ % looks_per_disk_check == 0 &&
        state.disk_used >= disk_for_projects(state, context_.preferences)) {
        measure_disk(context_);
        context_.changed();
    }
}

}  // namespace divvy
