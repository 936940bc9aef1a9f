// divvy_gpus.xml: which GPUs the task in a slot began on.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/config/gpu.h"

namespace divvy {

std::string write_slot_gpus(const std::vector<std::string>& gpu_ids, int client_pid);

// The record counts only if the client that wrote it was the last to start the task, which the
// slot's init_data.xml shows. Otherwise the card is the one that has the number given there.
std::vector<std::string> read_slot_gpus(std::string record, std::string init_data,
                                        std::span<const Gpu> gpus);

}  // namespace divvy
