// The outcome of reading a file. The headers of this folder are C++17, as BOINC's server is.
#pragma once

#include <string>
#include <vector>

namespace divvy::sched {

// Each message has the form "file:line: cause".
template <class T>
struct Reading {
    T value;
    std::string error;  // the first; with one, the value is not to be used
    std::vector<std::string> warnings;
};

}  // namespace divvy::sched
