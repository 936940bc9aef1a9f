// Errors as values.
#pragma once

#include <fmt/core.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace divvy {

// A value, or a sentence for the user that says why there is none.
template <class T = void>
using Result = tl::expected<T, std::string>;

template <class... Args>
tl::unexpected<std::string> failure(fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected<std::string>{fmt::format(format, std::forward<Args>(args)...)};
}

// Passes on the error of a result of another type.
template <class T>
tl::unexpected<std::string> error_of(const Result<T>& result) {
    return tl::unexpected<std::string>{result.error()};
}

}  // namespace divvy
