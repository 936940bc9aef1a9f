#include "model/plan/wait.h"

#include <fmt/core.h>

namespace divvy {
namespace {

using namespace wait;

struct Phrase {
    using Text = std::string;

    Text operator()(Downloading) const { return "its files are downloading"; }
    Text operator()(const MissingFile& w) const {
        return fmt::format("the file {} is missing", w.name);
    }
    Text operator()(NoAppVersion) const { return "there is no version of its app to run it with"; }
    Text operator()(TaskSuspended) const { return "it is suspended"; }
    Text operator()(ProjectSuspended) const { return "its project is suspended"; }
    Text operator()(ComputingSuspended) const { return "computing is suspended"; }
    Text operator()(GpusSuspended) const { return "GPU computing is suspended"; }
    Text operator()(const ExclusiveProgram& w) const {
        return fmt::format("the exclusive program {} is running", w.name);
    }
    Text operator()(StartDelay) const { return "the start_delay has yet to pass"; }
    Text operator()(OnBatteries) const { return "the computer is on batteries"; }
    Text operator()(InUse) const { return "the computer is in use"; }
    Text operator()(Deserted) const { return "the computer has not been used for too long"; }
    Text operator()(OutsideHours) const { return "the preferences rule out this time of day"; }
    Text operator()(OtherLoad) const { return "other programs keep the CPUs busy"; }
    Text operator()(OverQuota) const { return "the transfer quota is used up"; }
    Text operator()(const DiskFault& w) const { return w.cause; }
    Text operator()(const Postponed& w) const { return w.reason; }
    Text operator()(Stopping) const { return "its process is stopping"; }

    Text operator()(const AppLimit& w) const {
        return fmt::format("{} is at its max_concurrent of {}", w.app, w.most);
    }
    Text operator()(ProjectLimit w) const {
        return fmt::format("the project is at its project_max_concurrent of {}", w.most);
    }
    Text operator()(NoMemoryFree w) const {
        if (w.needed == w.limit) {
            return fmt::format("it needs all {} MiB of memory that tasks may use",
                               w.limit.mebibytes());
        }
        return fmt::format("it needs {} MiB of memory, and tasks may use {} MiB in all",
                           w.needed.mebibytes(), w.limit.mebibytes());
    }
    Text operator()(NoCpuFree w) const {
        Text text = w.needed > 1 ? fmt::format("it needs {} CPUs, and fewer are free", w.needed)
                                 : "no CPU is free";
        if (w.feeding_gpus == 0) return text;
        return fmt::format("{}; {} kept to feed GPU tasks", text,
                           w.feeding_gpus == 1 ? "one is" : fmt::format("{} are", w.feeding_gpus));
    }

    Text operator()(const NoGpu& w) const { return fmt::format("no {} GPU is in use", w.type); }
    Text operator()(NeedsSeveralGpus w) const {
        return fmt::format("it needs {} GPUs at once, and may use only {}", w.needed, w.usable);
    }
    Text operator()(const GpuIsSplit& w) const {
        return fmt::format("it needs several whole GPUs, and {} is split between projects", w.gpu);
    }
    Text operator()(const Excluded& w) const {
        return fmt::format("it is excluded from {}", w.gpu);
    }
    Text operator()(const NeedsDoublePrecision& w) const {
        return fmt::format("it needs double precision, which {} lacks", w.gpu);
    }
    Text operator()(const NeedsApi& w) const {
        return fmt::format("it needs {}, which {} lacks", w.api, w.gpu);
    }
    Text operator()(const TooLittleMemory& w) const {
        return fmt::format("it needs {} MiB, more than {} has", w.needed.mebibytes(), w.gpu);
    }
    Text operator()(const TooFewUnits& w) const {
        return fmt::format("it needs {} compute units, and its project has {} on {}", w.needed,
                           w.given, w.gpu);
    }
    Text operator()(const TooSlow& w) const {
        return fmt::format("it would miss its deadline on {}, and waits for a faster GPU", w.gpu);
    }
    Text operator()(const NoShare& w) const {
        return fmt::format("its project has no share of {}", w.gpu);
    }
    Text operator()(const AfterHang& w) const {
        return fmt::format("its app hung on {}, and pauses before the next try", w.gpu);
    }
    Text operator()(const Quarantined& w) const {
        return fmt::format("its app is quarantined on {} for hanging", w.gpu);
    }
    Text operator()(const GpuRecovering& w) const {
        return fmt::format("{} has yet to pass a probe after a hang", w.gpu);
    }
    Text operator()(const AfterFailure& w) const {
        return fmt::format("a task of its app has failed, and {} is being checked", w.gpu);
    }
    Text operator()(const OtherRunsAlone& w) const {
        return fmt::format("{} runs alone, to show whether it is what resets the GPU", w.task);
    }

    Text operator()(const OtherAppsTurn& w) const { return fmt::format("it is {}'s turn", w.app); }
    Text operator()(TurnEnding) const { return "the running tasks stop at their next checkpoint"; }
    Text operator()(UnitsNotVacated) const { return "another task has yet to make way"; }
    Text operator()(SliceFull) const { return "its slice of the GPU is full"; }
    Text operator()(const TaskLimit& w) const {
        return fmt::format("its project is at its max_tasks of {} on {}", w.most, w.gpu);
    }
    Text operator()(const NoGpuMemoryFree& w) const {
        return fmt::format("it needs {} MiB of video memory, more than is left on {}",
                           w.needed.mebibytes(), w.gpu);
    }
    Text operator()(const OwnGpuBusy& w) const {
        return fmt::format("it stays on {}, where it began, and that is busy", w.gpu);
    }
};

}  // namespace

std::string describe(const Wait& reason) {
    return std::visit(Phrase{}, reason);
}

std::string_view code_of(const Wait& reason) {
    return std::visit([](const auto& each) { return each.code; }, reason);
}

}  // namespace divvy
