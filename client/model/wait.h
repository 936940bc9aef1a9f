// Why a task is not running.
#pragma once

#include <string>
#include <variant>

#include "model/units.h"

namespace divvy {

namespace wait {

struct Downloading {};
struct MissingFile {
    std::string name;
};
struct NoAppVersion {};
struct TaskSuspended {};
struct ProjectSuspended {};
struct ComputingSuspended {};
struct GpusSuspended {};
struct Postponed {
    std::string reason;
};
struct Stopping {};
struct NoCpuFree {};
struct NoGpu {
    std::string type;
};
struct NeedsSeveralGpus {};
struct Excluded {
    std::string gpu;
};
struct NeedsDoublePrecision {
    std::string gpu;
};
struct TooLittleMemory {
    std::string gpu;
    Bytes needed;
};
struct NoShare {
    std::string gpu;
};
struct OtherAppsTurn {
    std::string app;
};
struct AfterHang {
    std::string gpu;
};
struct Quarantined {
    std::string gpu;
};
struct GpuRecovering {
    std::string gpu;
};
struct TurnEnding {};
struct UnitsNotVacated {};
struct SliceFull {};

}  // namespace wait

using Wait =
    std::variant<wait::Downloading, wait::MissingFile, wait::NoAppVersion, wait::TaskSuspended,
                 wait::ProjectSuspended, wait::ComputingSuspended, wait::GpusSuspended,
                 wait::Postponed, wait::Stopping, wait::NoCpuFree, wait::NoGpu,
                 wait::NeedsSeveralGpus, wait::Excluded, wait::NeedsDoublePrecision,
                 wait::TooLittleMemory, wait::NoShare, wait::OtherAppsTurn, wait::AfterHang,
                 wait::Quarantined, wait::GpuRecovering, wait::TurnEnding, wait::UnitsNotVacated,
                 wait::SliceFull>;

// The reason as a phrase for the user.
std::string describe(const Wait& reason);

}  // namespace divvy
