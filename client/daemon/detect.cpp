#include "daemon/detect.h"

#include <algorithm>

#include "daemon/clock.h"
#include "gpu/opencl_probe.h"
#include "host/child_process.h"
#include "wire/device_report.h"

namespace divvy {
namespace {

constexpr Seconds longest_silence{15};

struct ProbeRun {
    std::vector<OpenClDevice> devices;
    std::string mishap;
};

ProbeRun run_probe(std::size_t first) {
    Result<ChildProcess> probe =
        ChildProcess::start({helper_path("divvy-probe"), {std::to_string(first)}});
    if (!probe) return {{}, probe.error()};
    std::string output;
    Seconds deadline = steady_clock() + longest_silence;
    while (steady_clock() < deadline) {
        const std::optional<std::string> more = probe->receive(deadline - steady_clock());
        if (!more) {
            const ProcessEnd end = probe->finish();
            const bool is_clean = end.signal == 0 && end.exit_code == 0;
            return {read_device_records(output), is_clean ? "" : "the OpenCL driver crashed"};
        }
        output += *more;
        if (more->find("</device>") != std::string::npos)
            deadline = steady_clock() + longest_silence;
    }
    return {read_device_records(output), "the OpenCL driver stopped answering"};
}

}  // namespace

std::vector<OpenClDevice> detect_devices(Log& log) {
    std::vector<OpenClDevice> devices;
    for (;;) {
        ProbeRun run = run_probe(devices.size());
        const auto culprit =
            std::ranges::find(run.devices, probe_under_way, &OpenClDevice::probe_failure);
        if (culprit == run.devices.end()) {
            if (!run.mishap.empty()) log.alert("GPU detection is incomplete: " + run.mishap);
            devices.insert(devices.end(), run.devices.begin(), run.devices.end());
            return devices;
        }
        culprit->probe_failure =
            run.mishap.empty() ? "the OpenCL driver ended the probe" : run.mishap;
        devices.insert(devices.end(), run.devices.begin(), std::next(culprit));
    }
}

}  // namespace divvy
