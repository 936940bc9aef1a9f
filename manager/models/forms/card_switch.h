// Putting a card to use, or out of use, in cc_config.xml.
#pragma once

#include <string>
#include <vector>

#include "model/plan/gpu_report.h"
#include "models/forms/draft.h"

namespace divvy::manager {

// The <device> that is for this card alone, whether or not the file has it yet.
Place own_place(const Draft& cc_config, const GpuReport& gpu);

// BOINC has no option to ignore a card of an unknown vendor.
bool can_be_switched_off(const GpuReport& gpu);

// Leaves every other card as it is.
Result<std::string> with_card_switched(const std::string& cc_config, const GpuReport& gpu,
                                       bool is_on, const std::vector<GpuReport>& all);

}  // namespace divvy::manager
