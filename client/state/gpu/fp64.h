// Which apps need double precision. Servers do not say, so this joins the user's word, a table of
// known apps, and how tasks fare on cards that lack it.
#pragma once

#include <string_view>

#include "model/config/policy.h"
#include "model/state/project.h"

namespace divvy {

bool needs_fp64(const Project& project, const AppVersion& version, const Policy& policy);

// Whether an app's error output says that the device lacks double precision.
bool blames_fp64(std::string_view errors);

// Learns from a task that has failed on `gpu`. Says whether it is to start again on a card with
// double precision, instead of being reported as an error. `can_move` says whether there is one.
bool note_gpu_failure(Project& project, const Task& task, const Gpu& gpu, std::string_view errors,
                      bool can_move);

void note_gpu_success(Project& project, const Task& task, const Gpu& gpu);

}  // namespace divvy
