// The errors with which boinccmd exits, and its words for them.
#pragma once

#include <string>

namespace divvy::boinccmd {

namespace status {
inline constexpr int misused = 1;
inline constexpr int refused = -1;
inline constexpr int no_answer = -102;
inline constexpr int already_attached = -130;
inline constexpr int unauthorized = -155;
inline constexpr int bad_url = -189;
}  // namespace status

std::string error_text(int number);

}  // namespace divvy::boinccmd
