// The one function of fmt that the keeper needs. Its shared library would bring in the shared C++
// library, and loading those two takes longer than all else that a keeper does.
#include <fmt/format.h>

#include <string>

namespace divvy {

using Formatter = std::string (*)(fmt::string_view, fmt::format_args);
extern const Formatter keeper_formatter = &fmt::vformat;

}  // namespace divvy
