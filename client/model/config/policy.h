// How the user wants GPUs shared: the <gpu_partition> element as plain values.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/units.h"
#include "model/config/gpu.h"

namespace divvy {

inline constexpr int most_compute_units = 4096;

// Stands for `auto` where a number of reserved units is written, and asks for the default.
inline constexpr int default_reserve = -1;

enum class Sharing { automatic, turns, split, mixed };
inline constexpr std::array<std::string_view, 4> sharing_names{"auto", "turns", "split", "mixed"};

enum class EnforceWith {
    automatic,
    sub_device,
    cu_mask,
    green_context,
    mps,
    time_gate,
    suspend_cycle,
    none
};
inline constexpr std::array<std::string_view, 8> enforce_with_names{
    "auto", "sub_device", "cu_mask", "green_context", "mps", "time_gate", "suspend_cycle", "none"};

std::string_view name_of(Sharing sharing);
std::string_view name_of(EnforceWith mechanism);
std::optional<Sharing> sharing_named(std::string_view name);
// A number of reserved units, or `default_reserve`, as it is written.
std::string reserve_text(int units);

struct ProjectRule {
    std::string url;
    std::optional<Share> percent;
    std::optional<int> max_tasks;
    std::optional<Share> gpu_usage;
    std::optional<EnforceWith> enforce_with;  // for this project's tasks, in place of the GPU's
    int line = 0;
    int enforce_with_line = 0;
};

struct ShrinkRule {
    std::string program;
    Share percent;
};

// Settings as written for all GPUs or for one. An absent one is inherited.
struct GpuRules {
    std::optional<Share> max_percent;
    std::optional<int> reserve_units;  // or `default_reserve`
    std::optional<Sharing> sharing;
    std::optional<bool> lend;
    std::optional<EnforceWith> enforce_with;
    std::vector<ProjectRule> projects;
    std::optional<Share> in_use_percent;
    std::optional<double> desktop_fps;
    std::optional<Seconds> hang_time;
    std::vector<ShrinkRule> shrink_for;
    int enforce_with_line = 0;
};

// Names GPUs by id, or by type and number. An empty field matches every GPU.
struct DeviceMatch {
    std::string id;
    std::string type;
    std::optional<int> number;

    bool matches(const Gpu& gpu) const;
    std::string text() const;
};

struct DeviceRule {
    DeviceMatch device;
    GpuRules rules;
    int line = 0;
};

// Names one app of a project, or all of them if `app` is empty.
struct AppMatch {
    std::string url;
    std::string app;

    bool matches(std::string_view project_url, std::string_view app_name) const;
};

// The settings in force on one GPU.
struct GpuSettings {
    Share max_percent = Share::whole();
    int reserve_units = 1;
    bool reserve_is_default = true;
    Sharing sharing = Sharing::automatic;
    bool lend = false;
    EnforceWith enforce_with = EnforceWith::automatic;
    std::vector<ProjectRule> projects;
    Share in_use_percent = Share::whole();
    std::optional<double> desktop_fps;  // 0 never gives way to a renderer
    Seconds hang_time{120};             // 0 takes no kernel for hung
    std::vector<ShrinkRule> shrink_for;
    int enforce_with_line = 0;

    // The project's rule, or an empty one.
    ProjectRule rule_for(std::string_view url) const;
};

struct Policy {
    GpuRules all_gpus;
    std::vector<DeviceRule> devices;
    std::vector<AppMatch> needs_fp64;
    bool pin_cpus = false;
    std::string cpu_poses_as;  // a GPU type, or empty

    GpuSettings settings_for(const Gpu& gpu) const;
};

// What a slider or `divvycmd set-gpu` asks for. Absent settings stay as they are.
struct PolicyChange {
    struct Percent {
        std::string project;
        std::optional<Share> percent;  // absent: take the project's percentage away
    };

    std::string device;  // empty: every GPU
    std::optional<Share> max_percent;
    std::optional<int> reserve_units;  // or `default_reserve`
    std::optional<Sharing> sharing;
    std::vector<Percent> projects;
};

}  // namespace divvy
