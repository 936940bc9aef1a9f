#include "sensors/drm_usage.h"

#include <algorithm>
#include <array>

#include "model/base/text.h"

namespace divvy {
namespace {

double number_with_unit(std::string_view text) {
    const double number = parse_number(text.substr(0, text.find(' '))).value_or(0);
    if (text.ends_with("KiB")) return number * (1 << 10);
    return text.ends_with("MiB") ? number * (1 << 20) : number;
}

// Takes the prefix off, if the key has it.
bool take(std::string_view& key, std::string_view prefix) {
    if (!key.starts_with(prefix)) return false;
    key.remove_prefix(prefix.size());
    return true;
}

}  // namespace

std::optional<DrmClient> read_drm_client(std::string_view fdinfo) {
    if (!contains(fdinfo, "drm-client-id:")) return std::nullopt;
    DrmClient client;
    // amdgpu gives each region under both of its keys.
    std::map<std::string, double> regions;
    for (const std::string& line : split_lines(fdinfo)) {
        std::string_view key = std::string_view{line}.substr(0, line.find(':'));
        const std::string_view value = trim(std::string_view{line}.substr(line.find(':') + 1));
        if (!take(key, "drm-")) continue;
        const double number = number_with_unit(value);
        if (key == "driver") {
            client.driver = value;
        } else if (key == "pdev") {
            client.pci_address = value;
        } else if (key == "client-id") {
            client.id = value;
        } else if (take(key, "engine-capacity-")) {
            client.engines[std::string{key}].capacity = std::max(1.0, number);
        } else if (take(key, "engine-")) {
            client.engines[std::string{key}].busy_seconds = number / 1e9;
        } else if (take(key, "cycles-")) {
            client.engines[std::string{key}].cycles = number;
        } else if (take(key, "total-cycles-")) {
            client.engines[std::string{key}].total_cycles = number;
        } else if (take(key, "resident-") || take(key, "memory-")) {
            if (key.starts_with("vram") || key.starts_with("local"))
                regions[std::string{key}] = number;
        }
    }
    for (const auto& [name, bytes] : regions)
        client.memory += Bytes{1}.times(std::clamp(bytes, 0.0, 1e15));
    return client.pci_address.empty() ? std::nullopt : std::optional{client};
}

// A program that fills one of several compute engines already holds up the tasks.
ProgramUse use_between(const DrmClient& before, const DrmClient& now, Seconds passed) {
    ProgramUse use{.memory = now.memory};
    for (const auto& [name, engine] : now.engines) {
        const auto known = before.engines.find(name);
        const DrmClient::Engine then =
            known == before.engines.end() ? DrmClient::Engine{} : known->second;
        double part = 0;
        if (engine.busy_seconds && passed > Seconds{0}) {
            part = (*engine.busy_seconds - then.busy_seconds.value_or(0)) / passed.count();
        } else if (then.total_cycles > 0 && engine.total_cycles > then.total_cycles) {
            part = (engine.cycles - then.cycles) / (engine.total_cycles - then.total_cycles);
        }
        const EngineKind kind = kind_of_engine(name);
        if (kind == EngineKind::compute) use.compute = std::clamp(part, use.compute, 1.0);
        if (kind == EngineKind::video)
            use.video = std::clamp(part / engine.capacity, use.video, 1.0);
    }
    return use;
}

EngineKind kind_of_engine(std::string_view name) {
    constexpr auto video = std::to_array<std::string_view>(
        {"dec", "enc", "jpeg", "vcs", "vecs", "video", "vpe", "ofa", "legacyoverlay"});
    constexpr auto copy =
        std::to_array<std::string_view>({"bcs", "copy", "dma", "security", "timer"});
    const std::string lower = lower_case(name);
    const auto begins_it = [&](std::string_view start) { return lower.starts_with(start); };
    if (std::ranges::any_of(video, begins_it)) return EngineKind::video;
    return std::ranges::any_of(copy, begins_it) ? EngineKind::copy : EngineKind::compute;
}

}  // namespace divvy
