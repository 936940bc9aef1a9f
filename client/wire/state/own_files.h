// The XML files that only Divvy reads. Each holds a <format> and then records.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/result.h"
#include "model/config/policy.h"
#include "model/state/state.h"

namespace divvy {

// A damaged file can be set aside, but one from a later version must be left as it is.
enum class StoredFault { later_format, damage };
struct StoredError {
    StoredFault fault = StoredFault::damage;
    std::string text;
    int line = 0;  // of the damage, where that is known
};

template <class T = void>
using Stored = tl::expected<T, StoredError>;

// Gives `read` the file without its damaged records, until it takes what is left.
void salvage_own_file(std::string_view text,
                      const std::function<Stored<>(const std::string&)>& read);

// The hung kernels that are remembered across a restart.
inline constexpr const char* hang_file = "divvy_hangs.xml";
Stored<std::vector<HangRecord>> read_hangs(std::string text);
std::string write_hangs(const std::vector<HangRecord>& records);

// The GPU tasks that are being tried again, and the app versions that need a weaker mechanism.
inline constexpr const char* retry_file = "divvy_retries.xml";
Stored<Retries> read_retries(std::string text);
std::string write_retries(const Retries& retries);

// What has been learned of apps, each project's recent work on each GPU, and BOINC's usual parts.
// Reading gives it to `state` and its projects, or fails and changes nothing.
inline constexpr const char* learned_file = "divvy_learned.xml";
Stored<> read_learned(std::string text, State& state);
std::string write_learned(const State& state);

// The limits that lapse.
inline constexpr const char* temporary_file = "divvy_temporary_limits.xml";
Stored<std::vector<TemporaryLimit>> read_temporary_limits(std::string text);
std::string write_temporary_limits(const std::vector<TemporaryLimit>& limits);

// What <get_gpu_history> gives. It is only read, to be moved into the history's database.
inline constexpr const char* gpu_history_file = "divvy_gpu_history.xml";
Stored<std::vector<GpuHistory>> read_gpu_history_file(std::string text);

// A slot's divvy_gpus.xml says which GPUs its task began on. The record counts only if the client
// that wrote it was the last to start the task, which the slot's init_data.xml shows. Otherwise the
// card is the one that has the number given there.
std::vector<std::string> read_slot_gpus(std::string record, std::string init_data,
                                        std::span<const Gpu> gpus);
std::string write_slot_gpus(const std::vector<std::string>& gpu_ids, int client_pid);

}  // namespace divvy
