// Detects the user's last input on keyboards, mice and terminals.
#pragma once

#include <map>
#include <span>
#include <string>

#include "host/system/files.h"

namespace divvy {

class UserInput {
public:
    explicit UserInput(Path devices = "/dev") : devices_{std::move(devices)} {}

    // To be called about once a second. Terminals whose paths begin with an `ignored` one do not
    // count.
    Time last_input(std::span<const std::string> ignored, Time now);

    // Whether any keyboard or mouse could be opened, which usually takes the group "input".
    bool sees_input_devices() const { return !input_devices_.empty(); }

private:
    void look_for_devices();

    Path devices_;
    std::map<Path, Descriptor> input_devices_;
    std::vector<Path> consoles_;
    Time looked_at_;
    Time last_input_;
};

}  // namespace divvy
