// Who the processes on the GPUs are. Looking that up costs more than a sample, so it is kept.
#pragma once

#include <map>
#include <span>

#include "model/state/sensors.h"

namespace divvy {

class Lineages {
public:
    // By process id. It has at least those programs.
    const std::map<int, Lineage>& of(std::span<const ProgramUse> programs, Seconds now);

private:
    std::map<int, Lineage> known_;
    Seconds emptied_at_{};
};

}  // namespace divvy
