#include <cstdio>

#include "cli/commands.h"
#include "cli/output/as_json.h"
#include "cli/output/timeline_svg.h"
#include "datadir/snapshot.h"
#include "gpu/detect.h"
#include "host/computer/cpu_allowance.h"
#include "host/computer/host_facts.h"
#include "host/process/terminal.h"
#include "model/base/text.h"
#include "plan/gpu/config_check.h"
#include "plan/gpu/gpu_choice.h"
#include "sim/simulate.h"
#include "view/simulation_text.h"
#include "wire/config/cc_config.h"
#include "wire/config/situation_file.h"

namespace divvy {
namespace {

void warn(const std::string& text) {
    fmt::print(stderr, "divvycmd: {}\n", printable(text));
}

void warn(const Complaints& complaints) {
    for (const std::string& complaint : complaints) warn(complaint);
}

// Warnings are shown, and errors make a failure.
Result<> heed(const Problems& problems) {
    std::vector<std::string> errors;
    for (const Problem& problem : problems) {
        if (problem.severity == Severity::error) {
            errors.push_back(printable(problem.text()));
        } else {
            warn(problem.text());
        }
    }
    if (errors.empty()) return {};
    return failure("{}", join(errors, "\ndivvycmd: "));
}

Result<Situation> situation_for(const SimulationOptions& options, const DataDir& dir) {
    const Path file = options.situation.empty() ? dir / situation_file : Path{options.situation};
    if (options.situation.empty() && !path_exists(file)) return Situation{};
    const Result<std::string> text = read_file(file);
    if (!text) return error_of(text);
    const Parsed<Situation> parsed = read_situation(*text, file.string());
    return heed(parsed.problems).map([&] { return parsed.value; });
}

// Hardware that neither the directory nor the situation describes is taken from this computer.
void equip(SimHost& sim, Snapshot& snapshot, const Situation& situation, const DataDir& dir) {
    Host& host = sim.state.host;
    if (!snapshot.knows_host && !situation.cpus) {
        host.topology = read_topology();
        refresh_host(host, dir.root());
        sim.assumptions.push_back(fmt::format("The CPUs are this computer's: {}.", host.cpus));
    }
    if (situation.devices) snapshot.devices = situation.devices;
    if (!snapshot.devices) {
        snapshot.devices = detect_devices().devices;
        sim.assumptions.emplace_back("The directory records no GPUs, so they are this computer's.");
    }
    sim.gpus = choose_gpus(*snapshot.devices, sim.config);
    for (const Gpu& gpu : sim.gpus) {
        if (gpu.is_used()) continue;
        sim.assumptions.push_back(
            fmt::format("{} is not used: {}.", gpu.label(), gpu.unused_because));
    }
}

Result<SimHost> sim_host_for(const SimulationOptions& options) {
    const DataDir dir{options.dir};
    Result<Snapshot> snapshot = read_snapshot(dir);
    if (!snapshot) return error_of(snapshot);
    warn(snapshot->complaints);
    const Result<Situation> situation = situation_for(options, dir);
    if (!situation) return error_of(situation);

    SimHost sim{std::move(snapshot->state), snapshot->config, snapshot->preferences};
    if (options.sharing) {
        // A temporary limit counts over all others.
        sim.config.policy.temporary.push_back(
            {"", &policy_option("sharing"), "", *options.sharing, never});
    }
    if (sim.state.projects.empty() && situation->projects.empty()) {
        return failure("{} has no project, in a client_state.xml or a {}", options.dir,
                       situation_file);
    }
    equip(sim, *snapshot, *situation, dir);
    if (const Result<> set = make_sim_host(sim, *situation); !set) return error_of(set);
    for (Project& project : sim.state.projects) warn(load_app_config(dir, project));
    for (const Problem& misfit : check_config(sim.config, sim.gpus, sim.state, cc_config_file)) {
        warn(misfit.text());
    }
    return sim;
}

}  // namespace

Result<> run_simulation(const SimulationOptions& options, bool as_json) {
    Result<SimHost> sim = sim_host_for(options);
    if (!sim) return error_of(sim);
    const SimulationReport report = simulate(std::move(*sim), options.length);
    fmt::print("{}\n", as_json ? simulation_as_json(report, options.with_trace)
                               : join(render_simulation(report, {wants_colour()}), "\n"));
    return options.svg.empty() ? Result<>{} : write_file(options.svg, timeline_svg(report));
}

}  // namespace divvy
