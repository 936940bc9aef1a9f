// What a slider or `divvycmd set-gpu` asks for. Options that it does not name stay as they are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/config/policy.h"

namespace divvy {

// In place of a value, this word takes an option out of the file.
inline constexpr std::string_view unset_word = "unset";

struct OptionEdit {
    const Option* option = nullptr;
    std::optional<OptionValue> value;  // absent: take it out, so that it is inherited again
    std::string subject;               // the project or program, if the option is for one
    bool removes_inherited = false;    // no value may be left, even one that is set for all GPUs

    friend bool operator==(const OptionEdit&, const OptionEdit&) = default;
};

struct PolicyChange {
    std::string device;  // empty: every GPU
    std::vector<OptionEdit> edits;
    std::optional<Seconds> lasts;  // absent: it is saved in cc_config.xml
};

inline constexpr Seconds longest_temporary_limit = std::chrono::days{365};

// The temporary limits after a change for the GPU with that id, or for every GPU if it is empty. A
// change ends the earlier limits on the same options, whether it lapses or not.
std::vector<TemporaryLimit> temporary_after(std::vector<TemporaryLimit> limits,
                                            const PolicyChange& change, const std::string& gpu_id,
                                            std::span<const Gpu> gpus, Time now);

inline OptionEdit percentage_edit(const std::string& project, std::optional<double> percent) {
    return {&policy_option("percent", OptionScope::project), percent, project, !percent};
}

}  // namespace divvy
