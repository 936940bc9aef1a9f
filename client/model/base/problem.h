// What is wrong in a file, and where.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

namespace divvy {

enum class Severity { warning, error };

struct Problem {
    Severity severity = Severity::error;
    std::string file;
    int line = 0;
    std::string cause;

    std::string text() const { return fmt::format("{}:{}: {}", file, line, cause); }
};

using Problems = std::vector<Problem>;

inline bool has_error(const Problems& problems) {
    return std::ranges::count(problems, Severity::error, &Problem::severity) > 0;
}

// What could be understood of a file, and what could not.
template <class T>
struct Parsed {
    T value;
    Problems problems;
};

}  // namespace divvy
