// What the graphical session knows of the user's last input. A helper process does the asking, so
// that a display that never answers holds up nothing.
#pragma once

#include <optional>
#include <string>

#include "host/process/child_process.h"

namespace divvy {

// The helper writes lines of one of these words and a time in seconds since 1970. A hint comes
// only minutes after the last input.
inline constexpr std::string_view exact_input_word = "input";
inline constexpr std::string_view hinted_input_word = "hint";

class DesktopSession {
public:
    // To be called about once a second. Returns the epoch if nothing is known.
    Time last_input(bool takes_hints, Time now);

    bool sees_input(Time now) const;

private:
    void hear(const std::string& line, Time now);

    struct Reading {
        Time input;
        Time heard;
    };

    std::optional<ChildProcess> helper_;
    Time started_;
    Reading exact_;
    Reading hinted_;
};

}  // namespace divvy
