#include "model/wait.h"

#include <fmt/core.h>

#include "model/overloaded.h"

namespace divvy {

std::string describe(const Wait& reason) {
    using namespace wait;
    using Text = std::string;
    return std::visit(
        Overloaded{
            [](Downloading) -> Text { return "its files are downloading"; },
            [](const MissingFile& w) { return fmt::format("the file {} is missing", w.name); },
            [](NoAppVersion) -> Text { return "there is no version of its app to run it with"; },
            [](TaskSuspended) -> Text { return "it is suspended"; },
            [](ProjectSuspended) -> Text { return "its project is suspended"; },
            [](ComputingSuspended) -> Text { return "computing is suspended"; },
            [](GpusSuspended) -> Text { return "GPU computing is suspended"; },
            [](const Postponed& w) { return w.reason; },
            [](Stopping) -> Text { return "its process is stopping"; },
            [](NoCpuFree) -> Text { return "no CPU is free"; },
            [](const NoGpu& w) { return fmt::format("no {} GPU is in use", w.type); },
            [](NeedsSeveralGpus) -> Text { return "Divvy runs no task on more than one GPU"; },
            [](const Excluded& w) { return fmt::format("it is excluded from {}", w.gpu); },
            [](const NeedsDoublePrecision& w) {
                return fmt::format("it needs double precision, which {} lacks", w.gpu);
            },
            [](const TooLittleMemory& w) {
                return fmt::format("it needs {} MiB, more than {} has", w.needed.count >> 20,
                                   w.gpu);
            },
            [](const NoShare& w) { return fmt::format("its project has no share of {}", w.gpu); },
            [](const OtherAppsTurn& w) { return fmt::format("it is {}'s turn", w.app); },
            [](const AfterHang& w) {
                return fmt::format("its app hung on {}, and pauses before the next try", w.gpu);
            },
            [](const Quarantined& w) {
                return fmt::format("its app is quarantined on {} for hanging", w.gpu);
            },
            [](const GpuRecovering& w) {
                return fmt::format("{} has yet to pass a probe after a hang", w.gpu);
            },
            [](TurnEnding) -> Text { return "the running tasks stop at their next checkpoint"; },
            [](UnitsNotVacated) -> Text { return "another task has yet to leave its units"; },
            [](SliceFull) -> Text { return "its slice of the GPU is full"; },
        },
        reason);
}

}  // namespace divvy
