#include "doctor/doctor.h"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "doctor/trial.h"
#include "host/process/terminal.h"
#include "host/sandbox/sandbox.h"
#include "model/base/text.h"
#include "plan/gpu/gpu_choice.h"
#include "plan/gpu/gpu_report.h"
#include "view/gpu_text.h"

namespace divvy {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* caveat =
    "Divvy's own tests have run on NVIDIA's H100 under Linux. All else is untested on hardware.";

const char* name_of(Api api) {
    return api == Api::cuda ? "CUDA" : "OpenCL";
}

const char* name_of(Trial::Outcome outcome) {
    return std::array{"holds", "fails", "unavailable"}.at(static_cast<std::size_t>(outcome));
}

// Without a GPU, a CPU device stands in as it does in the demo.
std::vector<Gpu> gpus_here() {
    const Detected detected = detect_devices();
    for (const std::string& mishap : detected.mishaps) fmt::print(stderr, "divvycmd: {}\n", mishap);
    Config config{.options = {.use_all_gpus = true}};
    if (std::ranges::none_of(detected.devices, &Device::is_gpu))
        config.policy.cpu_poses_as = amd_type;
    return choose_gpus(detected.devices, config);
}

void print_findings(const Findings& findings, const Style& style) {
    const auto percent = [](std::optional<Share> share) {
        return share ? fmt::format("{:.1f}%", share->percent()) : "-";
    };
    std::vector<std::vector<std::string>> rows{
        style.headings({"API", "Mechanism", "Asked", "Measured", "Outcome"})};
    for (const Trial& trial : findings.trials) {
        rows.push_back(
            {name_of(trial.api), std::string{name_of(trial.mechanism)}, percent(trial.asked),
             percent(trial.measured),
             name_of(trial.outcome) + (trial.remark.empty() ? "" : ": " + trial.remark)});
    }
    fmt::print("\n  {}\n\n", join(align(rows), "\n  "));
    for (const GateCost& cost : findings.costs) {
        fmt::print(
            "  With no limit set, Divvy's GPU limiter slows {} work in steps of {:.0f} us by "
            "{:.1f}%.\n",
            name_of(cost.api), 1e6 * cost.kernel.count(), cost.percent);
    }
    for (const SandboxTrial& trial : findings.sandbox) {
        trial.has_run()
            ? fmt::print("  {} apps can use this GPU in the sandbox.\n", name_of(trial.api))
            : fmt::print("  {} apps cannot use this GPU in the sandbox: {}\n", name_of(trial.api),
                         trial.fault);
    }
    if (!findings.costs.empty() || !findings.sandbox.empty()) fmt::print("\n");
}

Json costs_json(const std::vector<GateCost>& costs) {
    Json list = Json::array();
    for (const GateCost& cost : costs) {
        list.push_back({{"api", name_of(cost.api)},
                        {"kernel_seconds", cost.kernel.count()},
                        {"cost_percent", cost.percent}});
    }
    return list;
}

Json sandbox_json(const std::vector<SandboxTrial>& trials) {
    Json list = Json::array();
    for (const SandboxTrial& trial : trials) {
        list.push_back({{"api", name_of(trial.api)},
                        {"kernel_ran", trial.has_run()},
                        {"remark", trial.has_run() ? Json(nullptr) : Json(trial.fault)}});
    }
    return list;
}

Json findings_json(const Gpu& gpu, const Findings& findings) {
    const auto percent = [](std::optional<Share> share) {
        return share ? Json(share->percent()) : Json(nullptr);
    };
    Json list = Json::array();
    for (const Trial& trial : findings.trials) {
        const bool is_tested = gpu.type == nvidia_type && !gpu.is_posing &&
                               trial.outcome != Trial::Outcome::unavailable;
        list.push_back({{"api", name_of(trial.api)},
                        {"mechanism", name_of(trial.mechanism)},
                        {"asked_percent", percent(trial.asked)},
                        {"measured_percent", percent(trial.measured)},
                        {"outcome", name_of(trial.outcome)},
                        {"remark", trial.remark.empty() ? Json(nullptr) : Json(trial.remark)},
                        {"tested_on_hardware", is_tested}});
    }
    return {{"id", gpu.id},
            {"type", gpu.type},
            {"device_num", gpu.number},
            {"name", gpu.device.name},
            {"trials", list},
            {"gate_costs", costs_json(findings.costs)},
            {"sandbox", sandbox_json(findings.sandbox)}};
}

}  // namespace

Result<> run_doctor(bool as_json) {
    const Style style{wants_colour()};
    const std::vector<Gpu> gpus = gpus_here();
    Result<> outcome =
        gpus.empty() ? failure("no GPU was found; install your GPU's driver, with OpenCL or CUDA")
                     : Result<>{};
    Json list = Json::array();
    for (const Gpu& gpu : gpus) {
        const GpuReport facts = describe_gpu(gpu);
        if (!as_json)
            fmt::print("{}\n  {}\n", style.bold(gpu_title(facts)), join(gpu_facts(facts), "\n  "));
        std::fflush(stdout);

        const Findings findings = examine(gpu);
        as_json ? list.push_back(findings_json(gpu, findings)) : print_findings(findings, style);
        if (std::ranges::count(findings.trials, Trial::Outcome::holds, &Trial::outcome) == 0) {
            outcome = failure(
                "no way of sharing worked on {}; suspend BOINC and close games, then try again",
                gpu.label());
        } else if (!std::ranges::all_of(findings.sandbox, &SandboxTrial::has_run)) {
            outcome = failure(
                "{} does not work in the sandbox; <sandbox>0</sandbox> in cc_config.xml switches "
                "the sandbox off",
                gpu.label());
        }
    }
    if (const std::string sandbox = describe_sandbox(); !as_json && !sandbox.empty())
        fmt::print("{}.\n", sandbox);
    fmt::print("{}\n",
               as_json ? Json{{"gpus", list}}.dump(2, ' ', false, Json::error_handler_t::replace)
                       : caveat);
    return outcome;
}

}  // namespace divvy
