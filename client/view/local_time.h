// A moment as the user's clock shows it.
#pragma once

#include <array>
#include <ctime>
#include <string>

#include "model/base/units.h"

namespace divvy {

// `format` is strftime's.
inline std::string local_time(Time time, const char* format) {
    const auto seconds = static_cast<std::time_t>(time.time_since_epoch().count());
    std::tm fields{};
    if (localtime_r(&seconds, &fields) == nullptr) return "?";
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &fields)};
}

}  // namespace divvy
