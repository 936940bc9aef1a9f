// Why a task is not running. Each `code` is a promise to programs that read explanations.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "model/base/units.h"

namespace divvy {

namespace wait {

struct Downloading {
    static constexpr std::string_view code = "downloading";
};
struct MissingFile {
    static constexpr std::string_view code = "missing_file";
    std::string name;
};
struct NoAppVersion {
    static constexpr std::string_view code = "no_app_version";
};
struct TaskSuspended {
    static constexpr std::string_view code = "task_suspended";
};
struct ProjectSuspended {
    static constexpr std::string_view code = "project_suspended";
};
struct ComputingSuspended {
    static constexpr std::string_view code = "computing_suspended";
};
struct GpusSuspended {
    static constexpr std::string_view code = "gpus_suspended";
};
struct ExclusiveProgram {
    static constexpr std::string_view code = "exclusive_program";
    std::string name;
};
struct StartDelay {
    static constexpr std::string_view code = "start_delay";
};
struct OnBatteries {
    static constexpr std::string_view code = "on_batteries";
};
struct InUse {
    static constexpr std::string_view code = "in_use";
};
struct Deserted {
    static constexpr std::string_view code = "no_recent_input";
};
struct OutsideHours {
    static constexpr std::string_view code = "time_of_day";
};
struct OtherLoad {
    static constexpr std::string_view code = "other_load";
};
struct DiskFault {
    static constexpr std::string_view code = "disk_fault";
    std::string cause;
};
struct OverQuota {
    static constexpr std::string_view code = "network_quota";
};
struct Postponed {
    static constexpr std::string_view code = "postponed";
    std::string reason;
};
struct Stopping {
    static constexpr std::string_view code = "stopping";
};

struct AppLimit {
    static constexpr std::string_view code = "max_concurrent";
    std::string app;
    int most = 0;
};
struct ProjectLimit {
    static constexpr std::string_view code = "project_max_concurrent";
    int most = 0;
};
struct NoMemoryFree {
    static constexpr std::string_view code = "memory";
    Bytes needed;
    Bytes limit;
};
struct NoCpuFree {
    static constexpr std::string_view code = "cpus_busy";
    int needed = 1;
    int feeding_gpus = 0;
};

struct NoGpu {
    static constexpr std::string_view code = "no_gpu";
    std::string type;
};
struct NeedsSeveralGpus {
    static constexpr std::string_view code = "needs_several_gpus";
    int needed = 0;
    int usable = 0;
};
struct GpuIsSplit {
    static constexpr std::string_view code = "gpu_is_split";
    std::string gpu;
};
struct Excluded {
    static constexpr std::string_view code = "excluded";
    std::string gpu;
};
struct NeedsDoublePrecision {
    static constexpr std::string_view code = "needs_fp64";
    std::string gpu;
};
struct NeedsApi {
    static constexpr std::string_view code = "needs_api";
    std::string gpu;
    std::string api;
};
struct TooLittleMemory {
    static constexpr std::string_view code = "gpu_too_small";
    std::string gpu;
    Bytes needed;
};
struct TooFewUnits {
    static constexpr std::string_view code = "too_few_units";
    std::string gpu;
    int needed = 0;
    int given = 0;
};
struct TooSlow {
    static constexpr std::string_view code = "gpu_too_slow";
    std::string gpu;
};
struct NoShare {
    static constexpr std::string_view code = "no_share";
    std::string gpu;
};
struct AfterHang {
    static constexpr std::string_view code = "after_hang";
    std::string gpu;
};
struct Quarantined {
    static constexpr std::string_view code = "quarantined";
    std::string gpu;
};
struct GpuRecovering {
    static constexpr std::string_view code = "gpu_recovering";
    std::string gpu;
};
struct AfterFailure {
    static constexpr std::string_view code = "after_failure";
    std::string gpu;
};
struct OtherRunsAlone {
    static constexpr std::string_view code = "other_runs_alone";
    std::string task;
};

struct OtherAppsTurn {
    static constexpr std::string_view code = "other_apps_turn";
    std::string app;
};
struct TurnEnding {
    static constexpr std::string_view code = "turn_ending";
};
struct UnitsNotVacated {
    static constexpr std::string_view code = "units_not_vacated";
};
struct SliceFull {
    static constexpr std::string_view code = "slice_full";
};
struct TaskLimit {
    static constexpr std::string_view code = "max_tasks";
    std::string gpu;
    int most = 0;
};
struct NoGpuMemoryFree {
    static constexpr std::string_view code = "gpu_memory";
    std::string gpu;
    Bytes needed;
};
struct OwnGpuBusy {
    static constexpr std::string_view code = "own_gpu_busy";
    std::string gpu;
};

}  // namespace wait

using Wait = std::variant<
    wait::Downloading, wait::MissingFile, wait::NoAppVersion, wait::TaskSuspended,
    wait::ProjectSuspended, wait::ComputingSuspended, wait::GpusSuspended, wait::ExclusiveProgram,
    wait::StartDelay, wait::OnBatteries, wait::InUse, wait::Deserted, wait::OutsideHours,
    wait::OtherLoad, wait::OverQuota, wait::Postponed, wait::Stopping, wait::AppLimit,
    wait::ProjectLimit, wait::NoMemoryFree, wait::NoCpuFree, wait::NoGpu, wait::NeedsSeveralGpus,
    wait::GpuIsSplit, wait::Excluded, wait::NeedsDoublePrecision, wait::NeedsApi,
    wait::TooLittleMemory, wait::TooFewUnits, wait::TooSlow, wait::NoShare, wait::AfterHang,
    wait::Quarantined, wait::GpuRecovering, wait::AfterFailure, wait::OtherRunsAlone,
    wait::OtherAppsTurn, wait::TurnEnding, wait::UnitsNotVacated, wait::SliceFull, wait::TaskLimit,
    wait::NoGpuMemoryFree, wait::OwnGpuBusy, wait::DiskFault>;

// What stops each activity as a whole, if anything does.
struct SuspendReasons {
    std::optional<Wait> computing;
    std::optional<Wait> gpus;
    std::optional<Wait> network;
};

// The reason as a phrase for the user.
std::string describe(const Wait& reason);

std::string_view code_of(const Wait& reason);

}  // namespace divvy
