// BOINC's names for the programs that a Linux computer can run.
#pragma once

#include <string>
#include <vector>

namespace divvy {

struct LinuxMachine {
    std::string name;                // as `uname -m` gives it
    bool is_32_bit = false;          // its programs are, whatever its kernel is
    bool has_32_bit_loader = false;  // beside the 64-bit one
};

// The first is its own.
std::vector<std::string> platforms_of(const LinuxMachine& machine);

}  // namespace divvy
