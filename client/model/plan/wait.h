// Why a task is not running.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "model/base/units.h"

namespace divvy {

namespace wait {

struct OnGpu {
    std::string gpu;
};

struct Downloading {};
struct MissingFile {
    std::string name;
};
struct NoAppVersion {};
struct InSandbox {};
struct TaskSuspended {};
struct ProjectSuspended {};
struct ComputingSuspended {};
struct GpusSuspended {};
struct ExclusiveProgram {
    std::string name;
};
struct StartDelay {};
struct OnBatteries {};
struct InUse {};
struct Deserted {};
struct OutsideHours {};
struct OtherLoad {};
struct DiskFault {
    std::string cause;
};
struct NoDiskRoom {
    Bytes needed;
};
struct AppFailing {
    std::string app;
    int failures = 0;
};
struct CannotStart {
    std::string cause;
};
struct OverQuota {};
struct NoNetwork {};
struct Postponed {
    std::string reason;
};
struct Stopping {};

struct AppLimit {
    std::string app;
    int most = 0;
};
struct ProjectLimit {
    int most = 0;
};
struct NoMemoryFree {
    Bytes needed;
    Bytes limit;
};
struct NoCpuFree {
    int needed = 1;
    int feeding_gpus = 0;
};

struct NoGpu {
    std::string type;
};
struct NeedsSeveralGpus {
    int needed = 0;
    int usable = 0;
};
struct GpuIsSplit : OnGpu {};
struct Excluded : OnGpu {};
struct NeedsDoublePrecision : OnGpu {};
struct NeedsApi {
    std::string gpu;
    std::string api;
};
struct TooLittleMemory {
    std::string gpu;
    Bytes needed;
};
struct TooFewUnits {
    std::string gpu;
    int needed = 0;
    int given = 0;
};
struct TooSlow : OnGpu {};
struct NoShare {
    std::string gpu;
    std::string because;  // empty unless that is so only for a while
};
struct AwaitsSensors : OnGpu {};
struct MeasuringMemory : OnGpu {};
struct AfterHang : OnGpu {};
struct Quarantined : OnGpu {};
struct GpuRecovering : OnGpu {};
struct AfterFailure : OnGpu {};
struct OtherRunsAlone {
    std::string task;
};

struct OtherAppsTurn {
    std::string app;
};
struct TurnEnding {};
struct UnitsNotVacated {};
struct SliceFull {};
struct TaskLimit {
    std::string gpu;
    int most = 0;
};
struct NoGpuMemoryFree {
    std::string gpu;
    Bytes needed;
};
struct OwnGpuBusy : OnGpu {};

}  // namespace wait

using Wait = std::variant<
    wait::Downloading, wait::InSandbox, wait::MissingFile, wait::NoAppVersion, wait::TaskSuspended,
    wait::ProjectSuspended, wait::ComputingSuspended, wait::GpusSuspended, wait::ExclusiveProgram,
    wait::StartDelay, wait::OnBatteries, wait::InUse, wait::Deserted, wait::OutsideHours,
    wait::OtherLoad, wait::OverQuota, wait::Postponed, wait::Stopping, wait::AppLimit,
    wait::ProjectLimit, wait::NoMemoryFree, wait::NoCpuFree, wait::NoGpu, wait::NeedsSeveralGpus,
    wait::GpuIsSplit, wait::Excluded, wait::NeedsDoublePrecision, wait::NeedsApi,
    wait::TooLittleMemory, wait::TooFewUnits, wait::TooSlow, wait::NoShare, wait::AfterHang,
    wait::Quarantined, wait::GpuRecovering, wait::AfterFailure, wait::OtherRunsAlone,
    wait::OtherAppsTurn, wait::TurnEnding, wait::UnitsNotVacated, wait::SliceFull, wait::TaskLimit,
    wait::NoGpuMemoryFree, wait::OwnGpuBusy, wait::NoDiskRoom, wait::AppFailing, wait::CannotStart,
    wait::DiskFault, wait::NoNetwork, wait::AwaitsSensors, wait::MeasuringMemory>;

// What stops each activity as a whole, if anything does.
struct SuspendReasons {
    std::optional<Wait> computing;
    std::optional<Wait> gpus;
    std::optional<Wait> network;
};

// The reason as a phrase for the user.
std::string describe(const Wait& reason);

// A promise to programs that read explanations.
std::string_view code_of(const Wait& reason);

}  // namespace divvy
