// An ordinary BOINC GPU app, which knows nothing of Divvy.
//
// Its input file "in" holds the number of a first round and a count of rounds. Its output file
// "out" gets one line for each round: the round's number, then its results. It checkpoints between
// rounds.
#pragma once

#include <vector>

#include "compute.h"

namespace science {

struct Science {
    const char* source;
    const char* kernel_name;
    std::vector<double> (*compute_round)(Compute& compute, int round);
};

// Ends the process through BOINC.
int run_app(int argc, char** argv, const Science& science);

}  // namespace science
